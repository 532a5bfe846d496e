package compiler

import (
	"path"
	"slices"
	"strconv"
	"strings"

	"rules_rocm/rocm_config/internal/facts/host"
	"rules_rocm/rocm_config/internal/facts/loader"
	"rules_rocm/rocm_config/internal/format/version"
)

// GCC is the directory of one release of GCC, such as /usr/lib/gcc/x86_64-linux-gnu/12. It is "" for none.
type GCC string

// Major is its major version, which is also that of its libstdc++.
func (g GCC) Major() int { return version.Major(path.Base(string(g))) }

// Triple is the target that it builds for.
func (g GCC) Triple() string { return path.Base(path.Dir(string(g))) }

// Headers returns the directories of its C++ headers that exist, in the order of search.
func (g GCC) Headers(h *host.Host) []string {
	dir, release := string(g), path.Base(string(g))
	include := path.Join(dir, "../../../../include")
	for _, base := range []string{
		include + "/c++/" + release, dir + "/include/c++", dir + "/include/g++-v" + strconv.Itoa(g.Major()),
		path.Join(include, "..", g.Triple(), "include/c++", release),
	} {
		if g != "" && h.IsDir(base) {
			dirs := []string{base, path.Join(include, g.Triple(), "c++", release), path.Join(base, g.Triple()), base + "/backward"}
			return slices.DeleteFunc(dirs, func(dir string) bool { return !h.IsDir(dir) })
		}
	}
	return nil
}

// Library returns the libstdc++ that a link takes, or "".
func (g GCC) Library(h *host.Host) string {
	for _, dir := range []string{".", "../../../../lib64", "../../../../" + g.Triple() + "/lib", "../../.."} {
		if p := path.Join(string(g), dir, "libstdc++.so"); g != "" && h.IsFile(p) {
			return p
		}
	}
	return ""
}

// OwnGCC returns the GCC that a compiler says it is, or that a clang says it takes.
func (i Identity) OwnGCC(h *host.Host) GCC {
	if i.GCC != "" {
		return GCC(h.Abs(i.GCC))
	}
	for _, dir := range i.Includes {
		if release := path.Dir(dir); path.Base(dir) == "include" && GCC(release).Major() > 0 && strings.HasPrefix(path.Base(path.Dir(path.Dir(release))), "gcc") {
			return GCC(h.Abs(release))
		}
	}
	return ""
}

// gccsIn returns the GCCs for this CPU in a prefix, newest first. A directory without crtbegin.o is
// what a removed GCC leaves behind.
func gccsIn(h *host.Host, prefix string) []GCC {
	cpu, _, _ := strings.Cut(loader.Triplets()[0], "-")
	var all []GCC
	for _, lib := range []string{path.Join(prefix, "lib/gcc"), path.Join(prefix, "lib64/gcc")} {
		for _, triple := range h.List(lib, cpu) {
			for _, dir := range h.Newest(path.Join(lib, triple), "") {
				if strings.Contains(triple, "linux") && h.IsFile(dir+"/crtbegin.o") && !slices.ContainsFunc(all, func(g GCC) bool { return h.Same(string(g), dir) }) {
					all = append(all, GCC(dir))
				}
			}
		}
	}
	slices.SortStableFunc(all, func(a, b GCC) int { return version.CompareNames(path.Base(string(b)), path.Base(string(a))) })
	return all
}

// PickedGCC does clang's search, for one that was not asked: the newest GCC of the first prefix that has any.
func PickedGCC(h *host.Host, clangPrefix string) GCC {
	prefixes := []string{clangPrefix}
	for _, toolset := range h.Newest("/opt/rh", "gcc-toolset-") {
		prefixes = append(prefixes, toolset+"/root/usr")
	}
	for _, prefix := range append(prefixes, "/usr") {
		if all := gccsIn(h, prefix); all != nil {
			return all[0]
		}
	}
	return ""
}

// GCCOf returns the GCC that a program is, as far as its name and the files around it tell.
func GCCOf(h *host.Host, program string) GCC {
	resolved := h.Real(program)
	major, isGCC := GCCName(path.Base(resolved))
	if !isGCC {
		return ""
	}
	bin := path.Dir(resolved)
	all := gccsIn(h, path.Dir(bin))
	if major != 0 || len(all) > 1 {
		all = slices.DeleteFunc(all, func(g GCC) bool {
			if numbered := bin + "/gcc-" + strconv.Itoa(g.Major()); major == 0 { // the plain name is the one without a program of its own
				return h.IsFile(numbered) && !h.Same(numbered, resolved)
			}
			return g.Major() != major
		})
	}
	if len(all) != 1 {
		return ""
	}
	return all[0]
}

// GCCName reports whether a file's name is one that GCC installs its driver by, such as
// x86_64-linux-gnu-gcc-12, and returns the major version in it, or 0.
func GCCName(name string) (major int, ok bool) {
	parts := strings.Split(name, "-")
	if major = version.Major(parts[len(parts)-1]); major > 0 && len(parts) > 1 {
		parts = parts[:len(parts)-1]
	}
	return major, slices.Contains([]string{"gcc", "g++", "cc", "c++"}, parts[len(parts)-1])
}

// ChoosesCXXLibrary reports whether some of clang's flags decide which C++ library it takes.
func ChoosesCXXLibrary(flags []string) bool {
	return slices.ContainsFunc(flags, func(flag string) bool {
		name, _, _ := strings.Cut(flag, "=")
		return flag == "-stdlib=libc++" || strings.HasPrefix(flag, "-stdlib++-isystem") || slices.Contains([]string{
			"--gcc-install-dir", "--gcc-toolchain", "--gcc-triple", "--sysroot", "--target", "-target", "-nostdinc", "-nostdinc++", "-nostdlibinc",
		}, name)
	})
}
