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

// openHost opens the machine that --root names, and builds the request from the flags. A snapshot supplies the flags
// that it recorded and that were not given.
func (c *invocation) openHost() (*host.Host, config.Request, error) {
	h, err := host.Open(c.root)
	if err != nil {
		return nil, config.Request{}, fmt.Errorf("--root %s: %w; name a directory to use in place of /, or a file from \"rocm_config snapshot\"", c.root, err)
	}
	request := config.Request{IgnoreInstallVariables: c.ownInstall}
	for _, f := range slices.Concat(c.requestFlags(&request), c.configureFlags(&request)) {
		if *f.value == "" {
			*f.value = h.RecordedFlag(f.name)
		}
		*f.field = config.UserValue{Value: *f.value, By: origin.Flag(f.name)}
		if c.repository != "" {
			f.field.By = origin.Attribute(f.attribute)
		}
	}
	request.Compat, err = c.chooseCompat(h)
	return h, request, err
}

// chooseCompat applies the --compat preset, then what the checkout in --xla shows, then each --behaviour.
func (c *invocation) chooseCompat(h *host.Host) (config.Compat, error) {
	compat, err := config.CompatNamed(c.compat)
	problems := []error{err}
	if c.xla != "" && !h.IsDir(h.Abs(c.xla)) {
		problems = append(problems, fmt.Errorf("--xla names %s, which is not a directory: give the root of a checkout of XLA", c.xla))
	} else if c.xla != "" {
		problems = append(problems, compat.ApplyTree(config.TreeAt(h, c.xla)))
	}
	for _, pair := range c.behaviours {
		name, value, _ := strings.Cut(pair, "=")
		problems = append(problems, compat.Set(xlatree.Behaviour(name), value))
	}
	return compat, errors.Join(problems...)
}
