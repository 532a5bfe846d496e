package install

import (
	"maps"
	"path"
	"slices"

	"rules_rocm/internal/facts/host"
)

// IncludeDir returns the include directory that has a component's headers, or "".
func (in *Install) IncludeDir(c *Component) string {
	for dir := range in.includeDirs(c) {
		for _, name := range slices.Concat(c.Includes, c.Headers) {
			if in.h.Exists(path.Join(dir, name)) {
				return dir
			}
		}
	}
	return ""
}

// Entry is one file or directory of the merged include directory.
type Entry struct{ Name, Path string }

// Includes merges the install's include directories into one. From a directory that other software shares,
// such as /usr/include, it takes only the entries that the tables list.
func (in *Install) Includes() []Entry {
	sources := map[string][]string{}
	add := func(dir string, names []string) {
		for _, name := range names {
			if p := path.Join(dir, name); in.h.Exists(p) && !slices.Contains(sources[name], p) {
				sources[name] = append(sources[name], p)
			}
		}
	}
	for _, dir := range in.existingDirs("include") {
		if in.Shared(path.Dir(dir)) {
			add(dir, in.rocmIncludes())
		} else {
			add(dir, in.h.List(dir, ""))
		}
	}
	for _, c := range in.Rows() {
		// If the top-level include directory has a component's headers, the component's own directory holds
		// only forwarding headers.
		if dir := in.IncludeDir(c); dir != "" && !slices.Contains(in.Prefixes, path.Dir(dir)) {
			add(dir, in.h.List(dir, ""))
		}
	}
	if bundled := in.existingDirs("lib/rocm_sysdeps/include"); len(bundled) > 0 && sources[Libdrm] == nil { // TheRock ships its own libdrm
		add(bundled[0], []string{Libdrm})
	}
	return withoutLoops(in.h, in.mergeIncludes("", sources))
}

// Libdrm is the directory of libdrm's headers, which those of ROCm SMI and AMD SMI include.
const Libdrm = "libdrm"

// withoutLoops replaces each directory that contains a symlink cycle by its other contents, since Bazel's
// glob fails on such a link. Debian's include/hsa has one.
func withoutLoops(h *host.Host, entries []Entry) []Entry {
	var kept []Entry
	var split func(e Entry, loops []string)
	split = func(e Entry, loops []string) {
		switch {
		case slices.Contains(loops, e.Path):
		case !slices.ContainsFunc(loops, func(loop string) bool { return Within(loop, e.Path) }):
			kept = append(kept, e)
		default:
			for _, name := range h.List(e.Path, "") {
				split(Entry{path.Join(e.Name, name), path.Join(e.Path, name)}, loops)
			}
		}
	}
	for _, e := range entries {
		if Within(h.Real(path.Dir(e.Path)), h.Real(e.Path)) {
			continue
		}
		var loops []string
		for _, name := range h.Survey(e.Path).Loops {
			loops = append(loops, path.Join(e.Path, name))
		}
		split(e, loops)
	}
	return kept
}

func (in *Install) rocmIncludes() []string {
	names := slices.Clone(otherIncludes)
	for _, c := range in.Rows() {
		names = append(names, c.Includes...)
	}
	return names
}

// mergeIncludes merges directories of the same name recursively. It lists only those that several sources have. If
// several have the same file, the first wins.
func (in *Install) mergeIncludes(parent string, sources map[string][]string) []Entry {
	var entries []Entry
	for _, name := range slices.Sorted(maps.Keys(sources)) {
		paths := slices.CompactFunc(sources[name], in.h.Same)
		if len(paths) == 1 || !in.h.IsDir(paths[0]) {
			entries = append(entries, Entry{path.Join(parent, name), paths[0]})
			continue
		}
		subdir := map[string][]string{}
		for _, dir := range paths {
			for _, child := range in.h.List(dir, "") {
				subdir[child] = append(subdir[child], path.Join(dir, child))
			}
		}
		entries = append(entries, in.mergeIncludes(path.Join(parent, name), subdir)...)
	}
	return entries
}

// Files returns the regular files among entries and in their directories, recursively. It skips symlink
// cycles.
func Files(h *host.Host, entries []Entry) []Entry {
	var files []Entry
	var walk func(e Entry, above []string)
	walk = func(e Entry, above []string) {
		if !h.IsDir(e.Path) {
			if h.IsFile(e.Path) {
				files = append(files, e)
			}
		} else if resolved := h.Real(e.Path); !slices.Contains(above, resolved) {
			for _, name := range h.List(e.Path, "") {
				walk(Entry{path.Join(e.Name, name), path.Join(e.Path, name)}, append(above, resolved))
			}
		}
	}
	for _, e := range entries {
		walk(e, nil)
	}
	return files
}
