package cli

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"rules_rocm/rocm_config/internal/facts/host"
	"rules_rocm/rocm_config/internal/facts/origin"
	"rules_rocm/rocm_config/internal/facts/xlatree"
	"rules_rocm/rocm_config/internal/policy/config"
)

// open returns the machine and what is asked of it. A snapshot supplies the flags that were not given.
func (c *call) open() (*host.Host, config.Request, error) {
	h, err := host.Open(c.root)
	if err != nil {
		return nil, config.Request{}, fmt.Errorf("--root %s: %w; name a directory that stands for /, or a file from \"rocm_config snapshot\"", c.root, err)
	}
	request := config.Request{OwnInstall: c.ownInstall}
	for _, f := range slices.Concat(c.requestFlags(&request), c.toolkitFlags(&request)) {
		if *f.value == "" {
			*f.value = h.RecordedFlag(f.name)
		}
		*f.into = config.Named{Value: *f.value, By: origin.Flag(f.name)}
		if c.repository != "" {
			f.into.By = origin.Attribute(f.attribute)
		}
	}
	request.Compat, err = c.chooseCompat(h)
	return h, request, err
}

// chooseCompat starts from the preset, follows the XLA that was named, and lets single behaviours win.
func (c *call) chooseCompat(h *host.Host) (config.Compat, error) {
	compat, err := config.CompatNamed(c.compat)
	problems := []error{err}
	if c.xla != "" && !h.IsDir(h.Abs(c.xla)) {
		problems = append(problems, fmt.Errorf("--xla names %s, which is not a directory: give the root of a checkout of XLA", c.xla))
	} else if c.xla != "" {
		problems = append(problems, compat.Follow(config.TreeAt(h, c.xla)))
	}
	for _, pair := range c.behaviours {
		name, value, _ := strings.Cut(pair, "=")
		problems = append(problems, compat.Set(xlatree.Behaviour(name), value))
	}
	return compat, errors.Join(problems...)
}
