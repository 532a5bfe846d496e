package repository

import (
	"maps"
	"net/url"
	"path"
	"slices"
	"strings"

	"rules_rocm/rocm_config/internal/facts/install"
	"rules_rocm/rocm_config/internal/tables/gfx"
)

// escapedDir holds links to the files whose own names cannot be labels.
const escapedDir = "escaped"

// runfiles are what a library needs when it runs. Names are relative to //rocm.
type runfiles struct {
	files, dirs []string
	// special are the files that a rule must add, by their labels: those that only another GPU
	// target needs, and those whose names in the runfiles are no labels.
	special map[string]specialFile
}

type specialFile struct{ name, processor string }

// builtFor reports whether the configured targets may run on a processor.
func (b *builder) builtFor(processor string) bool {
	return len(b.Targets) == 0 || slices.ContainsFunc(b.Targets, func(t gfx.Target) bool {
		return t.Processor == processor || t.IsGeneric() || t.Processor == gfx.SPIRV
	})
}

func (b *builder) runfilesOf(component string) runfiles {
	r := runfiles{special: map[string]specialFile{}}
	if !b.place.CanLink() {
		return r
	}
	add := func(name, target, processor string) {
		if processor != "" && b.builtFor(processor) {
			processor = ""
		}
		switch {
		case !carriable(name) || !carriable(target):
		case !labelable(name):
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
		if labelable(name) && carriable(file.Path) {
			r.dirs = append(r.dirs, name)
		}
		for _, below := range b.survey(file.Path).Files {
			if !labelable(path.Join(name, below)) { // the glob of the directory leaves it out
				processor := ""
				if b.Compat.OnlyChosenKernels {
					processor = install.ProcessorIn(below)
				}
				add(path.Join(name, below), path.Join(file.Path, below), processor)
			}
		}
	}
	// A file below one of the directories would be there twice.
	r.files = slices.DeleteFunc(r.files, func(file string) bool {
		return slices.ContainsFunc(r.dirs, func(dir string) bool { return install.Within(file, dir) })
	})
	return r
}

// linkRuntime adds the links to a file or directory that programs need.
func (b *builder) linkRuntime(root string, file install.Runtime) {
	name := path.Join(root, file.Name)
	if !file.Dir || len(b.survey(file.Path).Loops) == 0 {
		b.link(name, file.Path)
		return
	}
	for _, below := range b.survey(file.Path).Files {
		b.link(path.Join(name, below), path.Join(file.Path, below))
	}
}

// separateLinks replaces each link to a directory that has other links or files below it by links to
// its contents. Bazel would otherwise create those through the link, inside the install.
func (b *builder) separateLinks() {
	for again := true; again; {
		again = false
		for _, name := range slices.Concat(slices.Sorted(maps.Keys(b.links)), slices.Sorted(maps.Keys(b.files))) {
			for dir := path.Dir(name); dir != "."; dir = path.Dir(dir) {
				target, linked := b.links[dir]
				if !linked {
					continue
				}
				delete(b.links, dir)
				for _, child := range b.h.List(target, "") {
					b.link(path.Join(strings.TrimPrefix(dir, "rocm/"), child), path.Join(target, child))
				}
				again = true
			}
		}
	}
	maps.DeleteFunc(b.links, func(name, _ string) bool { _, written := b.files[name]; return written })
}
