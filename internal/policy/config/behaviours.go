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

	"rules_rocm/internal/facts/host"
	"rules_rocm/internal/facts/install"
	"rules_rocm/internal/facts/xlatree"
	"rules_rocm/internal/format/version"
)

// behaviourRow says which values one key of the behaviours attribute takes, and how a value changes a Compat.
type behaviourRow struct {
	// pattern is a regular expression for the valid values, and wanted describes them in an error.
	pattern, wanted string
	set             func(c *Compat, value string)
}

func oneOf(set func(*Compat, string), values ...string) behaviourRow {
	return behaviourRow{strings.Join(values, "|"), `"` + strings.Join(values, `" or "`) + `"`, set}
}

func boolean(set func(*Compat, bool)) behaviourRow {
	return oneOf(func(c *Compat, value string) { set(c, value == "true") }, "true", "false")
}

// setMember returns the list with the word added or removed. A word that is already there keeps its position.
func setMember(list []string, word string, present bool) []string {
	if !present {
		return slices.DeleteFunc(slices.Clone(list), func(other string) bool { return other == word })
	}
	if slices.Contains(list, word) {
		return list
	}
	return append(slices.Clone(list), word)
}

func definesMacro(macro string) behaviourRow {
	return boolean(func(c *Compat, on bool) { c.Defines = setMember(c.Defines, macro, on) })
}

func linksComponent(component string) behaviourRow {
	return boolean(func(c *Compat, on bool) { c.RunfilesOnly = setMember(c.RunfilesOnly, component, !on) })
}

func behaviourTable() map[xlatree.Behaviour]behaviourRow {
	return map[xlatree.Behaviour]behaviourRow{
		xlatree.Bitcode: oneOf(func(c *Compat, value string) {
			c.XLAEmbedsBitcode, c.XLAIgnoresDeviceLibPath, c.WarnOfBitcodeForXLA = value == "embedded", value == "ROCM_PATH", true
		}, "embedded", "HIP_DEVICE_LIB_PATH", "ROCM_PATH"),
		xlatree.Dialect:                {`(c|gnu)\+\+\w\w`, `a value of -std, such as "c++17"`, func(c *Compat, value string) { c.Dialect = value }},
		xlatree.HIPDisableCppFunctions: definesMacro(disableCppFunctions),
		xlatree.HostCompiler:           oneOf(func(c *Compat, value string) { c.HostClang = value == "clang" }, "gcc", "clang"),
		xlatree.IfROCmHipBLASLt:        boolean(func(c *Compat, on bool) { c.HideHipBLASLt = !on }),
		xlatree.KernelFiles:            oneOf(func(c *Compat, value string) { c.OnlyChosenKernels, c.KernelsFollowTargets = value == "chosen", false }, "all", "chosen"),
		xlatree.LibdrmHeaders: {`none|@[\w.+~@-]*//[\w./+-]*(:[\w./+-]+)?`, `"none" or a label that starts with "@"`, func(c *Compat, value string) {
			c.LibdrmHeaders = strings.TrimPrefix(value, "none")
		}},
		xlatree.LinkHipBLASLt: linksComponent(install.HipBLASLt),
		xlatree.LinkMIOpen:    linksComponent(install.MIOpen),
		xlatree.LinkRocBLAS:   linksComponent(install.RocBLAS),
		xlatree.LinkRoctracer: linksComponent("roctracer"),
		xlatree.MIOpenBetaAPI: definesMacro(miopenBetaAPI),
		xlatree.OldestROCm: {`none|\d\d?\.\d\d?`, `"none" or a release such as "7.1"`, func(c *Compat, value string) {
			major, minor, _ := strings.Cut(value, ".")
			number := func(digits string) int { n, _ := strconv.Atoi(digits); return n } // "none" gives 0.0
			c.OldestROCm = version.Version{Major: number(major), Minor: number(minor)}
		}},
		xlatree.RunfilesDir: oneOf(func(c *Compat, value string) { c.RunfilesRoot = path.Dir(value) }, "rocm_dist/lib", "rocm/lib"),
	}
}

// Set overrides one behaviour of the preset.
func (c *Compat) Set(name xlatree.Behaviour, value string) error {
	table := behaviourTable()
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
	c.overridden = append(slices.Clone(c.overridden), name)
	return nil
}

// ApplyTree sets every behaviour that can be read from the old ROCm rules in a checkout of XLA or TensorFlow.
func (c *Compat) ApplyTree(tree xlatree.Tree) error {
	var problems []error
	for _, reading := range tree.Behaviours() {
		if err := c.Set(reading.Behaviour, reading.Value); err != nil {
			problems = append(problems, fmt.Errorf("%s: %w", reading.Evidence, err))
		}
	}
	return errors.Join(problems...)
}

// SourceOf names the attribute that decided a behaviour, for a message.
func (c Compat) SourceOf(name xlatree.Behaviour) string {
	if slices.Contains(c.overridden, name) {
		return "the behaviour " + string(name)
	}
	return "compat = " + c.Name
}

// TreeAt returns a reader for the checkout in dir. It reads through h, so that Bazel watches the files.
func TreeAt(h *host.Host, dir string) xlatree.Tree {
	return func(name string) string {
		text, _ := h.Text(path.Join(h.Abs(dir), name))
		return text
	}
}
