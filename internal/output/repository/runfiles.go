package repository

import (
	"cmp"
	"net/url"
	"path"
	"slices"

	"rules_rocm/internal/facts/install"
	"rules_rocm/internal/policy/config"
	"rules_rocm/internal/policy/placement"
	"rules_rocm/internal/tables/gfx"
)

// escapedDir holds links to the files whose own names cannot be labels.
const escapedDir = "escaped"

// runfiles are what a library needs when it runs. Names are relative to //rocm.
type runfiles struct {
	files, dirs []string
	// followsTargets says that a file in dirs is left out unless the build is for the processor that it is named after.
	followsTargets bool
	// special maps labels to the files that a filegroup cannot list: kernel files for a processor that is only a target
	// if the targets flag says so, and files whose names are not valid in a label.
	special map[string]specialFile
}

type specialFile struct{ name, processor string }

// builtFor reports whether the configured targets may run on a processor.
func (b *builder) builtFor(processor string) bool {
	return len(b.Targets) == 0 || slices.ContainsFunc(b.Targets, func(t gfx.Target) bool {
		return t.Processor == processor || config.IsPortable(t)
	})
}

func (b *builder) runfilesOf(component string) runfiles {
	r := runfiles{special: map[string]specialFile{}, followsTargets: b.Compat.KernelsFollowTargets}
	if !b.place.CanLink() {
		return r
	}
	add := func(name, target, processor string) {
		if processor != "" && b.builtFor(processor) && !b.Compat.KernelsFollowTargets {
			processor = ""
		}
		switch {
		case !validForBazel(name) || !validForBazel(target):
		case !validInLabel(name):
			label := path.Join(escapedDir, url.QueryEscape(name))
			b.link(label, target)
			r.special[label] = specialFile{name, processor}
		case processor != "":
			r.special[name] = specialFile{name, processor}
		default:
			r.files = append(r.files, name)
		}
	}
	for _, file := range b.runtime[component] {
		name := path.Join(b.runfilesRoot(), file.Name)
		if !file.Dir {
			add(name, file.Path, file.Processor)
			continue
		}
		if validInLabel(name) && validForBazel(file.Path) {
			r.dirs = append(r.dirs, name)
		}
		for _, child := range b.survey(file.Path).Files {
			if !validInLabel(path.Join(name, child)) { // The directory's glob cannot include this file.
				processor := ""
				if b.Compat.OnlyChosenKernels || b.Compat.KernelsFollowTargets {
					processor = install.ProcessorIn(child)
				}
				add(path.Join(name, child), path.Join(file.Path, child), processor)
			}
		}
	}
	// The glob of a directory already includes the files in it.
	r.files = slices.DeleteFunc(r.files, func(file string) bool {
		return slices.ContainsFunc(r.dirs, func(dir string) bool { return install.Within(file, dir) })
	})
	return r
}

func (b *builder) runfilesRoot() string { return cmp.Or(b.Compat.RunfilesRoot, placement.DistView) }

// unwantedKernels returns glob patterns for the kernel files of processors that are not targets.
func (b *builder) unwantedKernels() []string {
	if !b.Compat.OnlyChosenKernels {
		return nil
	}
	var patterns []string
	for _, p := range gfx.Processors() {
		if p.Kind != gfx.Generic && !b.builtFor(p.Name) {
			patterns = append(patterns, "**/*"+p.Name+"*", "**/"+p.Name+"/**")
		}
	}
	return patterns
}
