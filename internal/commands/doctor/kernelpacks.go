package doctor

import (
	"path"
	"regexp"
	"strings"

	"rules_rocm/internal/facts/host"
	"rules_rocm/internal/format/binfmt"
	"rules_rocm/internal/policy/config"
	"rules_rocm/internal/tables/envvar"
	"rules_rocm/internal/tables/finding"
	"rules_rocm/internal/tables/gfx"
)

// packedTargets returns the targets that have a kernel pack for the library at p. Search paths are relative to the
// library's real directory. A path without the placeholder names the pack of one processor or family, which is read
// from the file's name.
func packedTargets(h *host.Host, p string, searchPaths []string) []string {
	targets := []string{}
	for _, pattern := range packPatterns(h, p, searchPaths) {
		before, after, expands := strings.Cut(pattern, binfmt.KpackTargetPlaceholder)
		if !expands {
			if h.IsFile(pattern) {
				targets = addTargets(targets, targetsInName(path.Base(pattern)))
			}
			continue
		}
		dir, prefix := path.Split(before)
		suffix, _, _ := strings.Cut(after, "/")
		for _, name := range h.List(path.Clean(dir), prefix) {
			id := strings.TrimSuffix(name[len(prefix):], suffix)
			if _, err := gfx.Parse(id); err == nil && h.IsFile(strings.ReplaceAll(pattern, binfmt.KpackTargetPlaceholder, id)) {
				targets = addTargets(targets, []string{id})
			}
		}
	}
	return targets
}

// packPatterns returns the paths at which the runtime looks for a library's kernel packs, in order.
func packPatterns(h *host.Host, p string, searchPaths []string) []string {
	if packs := h.Dirs(envvar.KernelPackPath); packs != nil {
		return packs
	}
	patterns := h.Dirs(envvar.KernelPackPrefix)
	for _, pattern := range searchPaths {
		if !path.IsAbs(pattern) {
			pattern = path.Dir(h.Real(p)) + "/" + pattern
		}
		patterns = append(patterns, h.Abs(pattern))
	}
	return patterns
}

func targetsInName(name string) []string {
	id := regexp.MustCompile(`gfx[0-9]+(-[0-9]+)?-generic|gfx[0-9a-fx]+`).FindString(strings.ToLower(name))
	if _, err := gfx.Parse(id); err == nil {
		return []string{id}
	}
	return gfx.Members(id + "-all")
}

// missingKernelPacks reports the install's libraries that have no kernel pack for a target.
func missingKernelPacks(e *checker) {
	var titles, names, where, missing []string
	for _, c := range e.Config.Components {
		if c.Library.Soname == "" {
			continue
		}
		lib, _ := e.h.Library(c.Library.Path) // An unreadable library is treated as having no kernel packs.
		if lib.KernelPacks == nil {
			continue
		}
		packed := packedTargets(e.h, c.Library.Path, lib.KernelPacks)
		for _, t := range e.realTargets() {
			if config.IsPortable(t) || loadedTarget(packed, t) != "" {
				continue
			}
			titles, names, missing = appendNew(titles, c.Title), appendNew(names, c.Name), appendNew(missing, t.Processor)
			where = appendNew(where, "no "+strings.ReplaceAll(packPatterns(e.h, c.Library.Path, lib.KernelPacks)[0], binfmt.KpackTargetPlaceholder, t.Processor))
		}
	}
	if missing != nil {
		e.Findings.Warn(finding.NoKernels, "there is no kernel pack of "+strings.Join(titles, ", ")+" for "+strings.Join(missing, ", ")+": programs build, and fail there",
			e.fixMissingPack(names, missing), truncate(where)...)
	}
}

// fixMissingPack says how to get the kernel packs of some components for some processors.
func (e *checker) fixMissingPack(components, processors []string) string {
	if e.h.Getenv(envvar.KernelPackPath) != "" {
		return "unset " + string(envvar.KernelPackPath) + ", which replaces the library's own search paths; or add the pack for " + strings.Join(processors,
			", ") + " to it"
	}
	return e.howToAddKernels(components, processors)
}

// howToAddKernels names the packages that hold some components' kernels for some processors.
func (e *checker) howToAddKernels(components, processors []string) string {
	in := e.Config.Install
	if in == nil || len(components) == 0 {
		return "install the package that has its kernel pack for " + strings.Join(processors, ", ") + "; with pip, that is the extra device-" + processors[0]
	}
	purpose := e.Config.Purpose()
	if purpose.Release.Major == 0 { // Examining only files does not resolve the release.
		if found := in.Releases(); len(found) > 0 {
			purpose.Release = found[0].Version
		}
	}
	purpose.Targets, purpose.KernelsOnly = nil, true
	for _, name := range processors {
		purpose.Targets = append(purpose.Targets, gfx.Target{Processor: name})
	}
	return in.HowToAdd(purpose, components...)
}
