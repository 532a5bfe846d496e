package render

import (
	"cmp"
	"fmt"
	"path"
	"slices"
	"strings"

	"rules_rocm/internal/facts/install"
	"rules_rocm/internal/facts/origin"
	"rules_rocm/internal/policy/config"
	"rules_rocm/internal/tables/gfx"
)

// Summary returns the table that "show" prints: each value with its origin.
func Summary(c *config.Config) []Row {
	rows := []Row{{"Install", c.Install.Root(), Origin(c.InstallFrom)}}
	for _, prefix := range c.Install.Prefixes[1:] {
		rows = append(rows, Row{Value: prefix})
	}
	rows = append(rows, versionRows(c)...)
	rows = append(rows, compilerRows(c)...)
	rows = append(rows, gpuRows(c)...)
	return append(rows, Row{"Targets", cmp.Or(strings.Join(gfx.Strings(c.Targets), ", "), "none"), Origin(c.TargetsFrom)})
}

func versionRows(c *config.Config) []Row {
	release := Row{"ROCm", fmt.Sprintf("%s (%d)", c.Release, c.Release.Number), Origin(c.Release.From)}
	if c.Release.Number == 0 {
		release.Value = "unknown"
	} else if c.Release.Derived() {
		release.Origin = "derived from " + release.Origin
	}
	rows := []Row{release}
	var present []string
	for _, part := range c.Components {
		version := versionOf(part)
		switch {
		case part.Name != install.HIP && part.Name != install.MIOpen:
			if version != "" && part.Usable() {
				present = append(present, part.Title+" "+version)
			}
		case version != "":
			row := Row{part.Title, fmt.Sprintf("%s (%d)", version, part.Number), part.Found.From}
			if !part.Usable() { // rocm_config.h has the number all the same
				row.Origin += "; incomplete: " + c.DescribeMissing(part)
			}
			rows = append(rows, row)
		case part.Found.Exists():
			rows = append(rows, Row{part.Title, "unknown", part.Found.From})
		default:
			rows = append(rows, Row{Label: part.Title, Value: "absent (0)"})
		}
	}
	if present != nil {
		rows = append(rows, Row{Label: "Libraries", Value: strings.Join(present, ", ")})
	}
	return rows
}

func compilerRows(c *config.Config) []Row {
	// describe adds the origin to a path, unless the origin is simply the install.
	describe := func(p string, why origin.Origin, probed bool) string {
		if why != origin.Install {
			p += ", from " + Origin(why)
		}
		if !probed {
			p += " (not run)"
		}
		return p
	}
	rows := []Row{{Label: "Compiler", Value: "none"}, {Label: "Bitcode", Value: "none"}}
	if cc := c.Clang; cc != nil {
		rows[0].Value, rows[0].Origin = cc.Title(), describe(cc.Path, cc.From, cc.Probed)
	}
	if b := c.Bitcode; b != nil {
		rows[1].Value, rows[1].Origin = "LLVM "+cmp.Or(b.Producer, "unknown"), describe(b.Dir, c.BitcodeFrom, true)
	}
	if cc := c.HostCompiler; cc != nil {
		rows = append(rows, Row{"Host C++", cc.Title(), describe(cc.Path, cc.From, cc.Probed)})
	}
	return rows
}

// gpuRows returns one row for each set of identical GPUs.
func gpuRows(c *config.Config) []Row {
	if len(c.GPUs) == 0 {
		return []Row{{Label: "GPUs", Value: "none found"}}
	}
	var rows []Row
	var counts []int
	for _, g := range c.GPUs {
		row := Row{Value: cmp.Or(g.Processor, "unknown"), Origin: describeGPU(g)}
		if i := slices.Index(rows, row); i >= 0 {
			counts[i]++
		} else {
			rows, counts = append(rows, row), append(counts, 1)
		}
	}
	for i, count := range counts {
		if count > 1 {
			rows[i].Value = fmt.Sprintf("%d x %s", count, rows[i].Value)
		}
	}
	rows[0].Label = "GPUs"
	return rows
}

func describeGPU(g config.GPU) string {
	switch {
	case g.Hidden:
		return "hidden by a *_VISIBLE_DEVICES variable"
	case g.LeftOut != "":
		return "left out: " + g.LeftOut
	case g.OverriddenBy != "":
		return "runs as " + g.RunsAs + ", by " + string(g.OverriddenBy)
	case path.Base(g.From) == "rocminfo":
		return g.Kind.String() + ", from " + g.From
	}
	return g.Kind.String() + ", from the kernel's topology"
}
