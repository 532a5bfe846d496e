package config

import (
	"errors"
	"fmt"
	"maps"
	"path"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"rules_rocm/rocm_config/internal/facts/host"
	"rules_rocm/rocm_config/internal/facts/install"
	"rules_rocm/rocm_config/internal/facts/xlatree"
	"rules_rocm/rocm_config/internal/format/version"
)

// A behaviour is one row of the table that turns the behaviours attribute into a Compat.
type behaviour struct {
	// pattern matches the values, and wanted describes them for a message.
	pattern, wanted string
	set             func(c *Compat, value string)
}

func oneOf(set func(*Compat, string), values ...string) behaviour {
	return behaviour{strings.Join(values, "|"), `"` + strings.Join(values, `" or "`) + `"`, set}
}

func toggle(set func(*Compat, bool)) behaviour {
	return oneOf(func(c *Compat, value string) { set(c, value == "true") }, "true", "false")
}

// with returns a list that has the word or lacks it. A word that is there keeps its place.
func with(list []string, word string, present bool) []string {
	if !present {
		return slices.DeleteFunc(slices.Clone(list), func(other string) bool { return other == word })
	}
	if slices.Contains(list, word) {
		return list
	}
	return append(slices.Clone(list), word)
}

func define(macro string) behaviour {
	return toggle(func(c *Compat, on bool) { c.Defines = with(c.Defines, macro, on) })
}

func link(component string) behaviour {
	return toggle(func(c *Compat, on bool) { c.RunfilesOnly = with(c.RunfilesOnly, component, !on) })
}

func behaviours() map[xlatree.Behaviour]behaviour {
	return map[xlatree.Behaviour]behaviour{
		xlatree.Bitcode: oneOf(func(c *Compat, value string) {
			c.XLAEmbedsBitcode, c.XLAIgnoresDeviceLibPath, c.WarnOfBitcodeForXLA = value == "embedded", value == "ROCM_PATH", true
		}, "embedded", "HIP_DEVICE_LIB_PATH", "ROCM_PATH"),
		xlatree.Dialect:                {`(c|gnu)\+\+\w\w`, `a value of -std, such as "c++17"`, func(c *Compat, value string) { c.Dialect = value }},
		xlatree.HIPDisableCppFunctions: define(disableCppFunctions),
		xlatree.HostCompiler:           oneOf(func(c *Compat, value string) { c.HostClang = value == "clang" }, "gcc", "clang"),
		xlatree.IfROCmHipBLASLt:        toggle(func(c *Compat, on bool) { c.HideHipBLASLt = !on }),
		xlatree.KernelFiles:            oneOf(func(c *Compat, value string) { c.OnlyChosenKernels = value == "chosen" }, "all", "chosen"),
		xlatree.LibdrmHeaders: {`none|@[\w.+~@-]*//[\w./+-]*(:[\w./+-]+)?`, `"none" or a label that starts with "@"`, func(c *Compat, value string) {
			c.LibdrmHeaders = strings.TrimPrefix(value, "none")
		}},
		xlatree.LinkHipBLASLt: link(install.HipBLASLt),
		xlatree.LinkMIOpen:    link(install.MIOpen),
		xlatree.LinkRocBLAS:   link(install.RocBLAS),
		xlatree.LinkRoctracer: link("roctracer"),
		xlatree.MIOpenBetaAPI: define(miopenBetaAPI),
		xlatree.OldestROCm: {`none|\d\d?\.\d\d?`, `"none" or a release such as "7.1"`, func(c *Compat, value string) {
			major, minor, _ := strings.Cut(value, ".")
			number := func(digits string) int { n, _ := strconv.Atoi(digits); return n } // "none" gives 0.0
			c.Oldest = version.Version{Major: number(major), Minor: number(minor)}
		}},
		xlatree.RunfilesDir: oneOf(func(c *Compat, value string) { c.RunfilesRoot = path.Dir(value) }, "rocm_dist/lib", "rocm/lib"),
	}
}

// Set gives one behaviour a value, in place of the preset's.
func (c *Compat) Set(name xlatree.Behaviour, value string) error {
	table := behaviours()
	row, known := table[name]
	if !known {
		var names []string
		for _, name := range slices.Sorted(maps.Keys(table)) {
			names = append(names, string(name))
		}
		return fmt.Errorf("behaviours has the key %q; the keys are %s", name, strings.Join(names, ", "))
	}
	if !regexp.MustCompile(`\A(?:` + row.pattern + `)\z`).MatchString(value) {
		return fmt.Errorf("the behaviour %s is %q; it can be %s", name, value, row.wanted)
	}
	row.set(c, value)
	c.setSingly = append(slices.Clone(c.setSingly), name)
	return nil
}

// Follow takes on the behaviours that a tree shows.
func (c *Compat) Follow(tree xlatree.Tree) error {
	var problems []error
	for _, reading := range tree.Behaviours() {
		if err := c.Set(reading.Behaviour, reading.Value); err != nil {
			problems = append(problems, fmt.Errorf("%s: %w", reading.Evidence, err))
		}
	}
	return errors.Join(problems...)
}

// Source names what gave a behaviour its value, for a message.
func (c Compat) Source(name xlatree.Behaviour) string {
	if slices.Contains(c.setSingly, name) {
		return "the behaviour " + string(name)
	}
	return "compat = " + c.Name
}

// TreeAt returns the tree in a directory of the machine.
func TreeAt(h *host.Host, dir string) xlatree.Tree {
	return func(name string) string {
		text, _ := h.Text(path.Join(h.Abs(dir), name))
		return text
	}
}
