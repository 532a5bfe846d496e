package compiler

import (
	"path"
	"slices"
	"strconv"
	"strings"

	"rules_rocm/internal/facts/host"
	"rules_rocm/internal/facts/loader"
	"rules_rocm/internal/format/version"
)

// GCC is the directory of one installed release of GCC, such as /usr/lib/gcc/x86_64-linux-gnu/12, or "" for
// none.
type GCC string

// Major is its major version, which is also that of its libstdc++.
func (g GCC) Major() int { return version.Major(path.Base(string(g))) }

// Triple is the target that it builds for.
func (g GCC) Triple() string { return path.Base(path.Dir(string(g))) }

// Headers returns the existing directories of its C++ headers. It looks where clang looks, in the same order.
func (g GCC) Headers(h *host.Host) []string {
	dir, release := string(g), path.Base(string(g))
	include := path.Join(dir, "../../../../include")
	for _, base := range []string{
		path.Join(include, "..", g.Triple(), "include/c++", release), dir + "/include/c++", include + "/c++/" + release,
		dir + "/include/g++-v" + release, dir + "/include/g++-v" + strconv.Itoa(g.Major()), // Gentoo
	} {
		if g != "" && h.IsDir(base) {
			dirs := []string{base, path.Join(include, g.Triple(), "c++", release), path.Join(base, g.Triple()), base + "/backward"}
			return slices.DeleteFunc(dirs, func(dir string) bool { return !h.IsDir(dir) })
		}
	}
	return nil
}

// Library returns the libstdc++.so that its links use, or "".
func (g GCC) Library(h *host.Host) string {
	for _, dir := range []string{".", "../../../../lib64", "../../../../" + g.Triple() + "/lib", "../../.."} {
		if p := path.Join(string(g), dir, "libstdc++.so"); g != "" && h.IsFile(p) {
			return p
		}
	}
	return ""
}

// OwnGCC returns the GCC installation in a compiler's -v output: the one that clang selected, or the one that
// holds GCC's own include directory.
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

// gccsIn returns the GCC installations for this CPU and glibc in a prefix, newest first. Like clang,
// it skips a directory without crtbegin.o, which a removed GCC can leave behind.
func gccsIn(h *host.Host, prefix string) []GCC {
	var all []GCC
	for _, lib := range []string{path.Join(prefix, "lib/gcc"), path.Join(prefix, "lib64/gcc")} {
		for _, triple := range slices.DeleteFunc(h.List(lib, loader.CPU()), isForeignTriple) {
			dirs := h.Newest(path.Join(lib, triple), "")
			slices.SortStableFunc(dirs, newerGCCFirst)
			for _, dir := range dirs {
				if h.IsFile(dir+"/crtbegin.o") && !slices.ContainsFunc(all, func(g GCC) bool { return h.Same(string(g), dir) }) {
					all = append(all, GCC(dir))
				}
			}
		}
	}
	slices.SortStableFunc(all, func(a, b GCC) int { return newerGCCFirst(string(a), string(b)) })
	return all
}

// isForeignTriple reports whether a triple is for another system than Linux with glibc.
func isForeignTriple(triple string) bool {
	_, environment, isLinux := strings.Cut(triple, "-linux")
	return !isLinux || environment != "" && environment != "-gnu"
}

// newerGCCFirst orders installation directories as clang ranks them. A version that leaves out a
// number is newer than any that gives it, so 12 comes before 12.2.0.
func newerGCCFirst(a, b string) int {
	const anyNumber = ".x" // a letter sorts after every digit
	return version.CompareNames(path.Base(b)+anyNumber, path.Base(a)+anyNumber)
}

// PickedGCC repeats clang's GCCInstallationDetector, for a clang that was not run. It returns
// Gentoo's selected GCC, or else the newest GCC of the first prefix that has any.
func PickedGCC(h *host.Host, clangPrefix string) GCC {
	if gcc := gentooGCC(h); gcc != "" {
		return gcc
	}
	for _, prefix := range slices.Concat([]string{clangPrefix}, redHatToolsets(h), []string{"/usr"}) {
		if all := gccsIn(h, prefix); all != nil {
			return all[0]
		}
	}
	return ""
}

// gentooGCC returns the GCC that gcc-config has selected, or "".
func gentooGCC(h *host.Host) GCC {
	const configDir = "/etc/env.d/gcc"
	for _, name := range h.List(configDir, "config-"+loader.CPU()) {
		triple := strings.TrimPrefix(name, "config-")
		text, _ := h.Text(path.Join(configDir, name))
		for line := range strings.Lines(text) {
			release, ok := strings.CutPrefix(strings.TrimSpace(line), "CURRENT="+triple+"-")
			if dir := path.Join("/usr/lib/gcc", triple, release); ok && !isForeignTriple(triple) && h.IsFile(dir+"/crtbegin.o") {
				return GCC(dir)
			}
		}
	}
	return ""
}

// newestListedToolset ends the fixed list of Red Hat's toolsets in clang 23. In clang 19 the list ends at 12.
const newestListedToolset = 13

// redHatToolsets returns the prefixes of the toolsets that clang searches, in its order.
func redHatToolsets(h *host.Host) []string {
	var prefixes []string
	for _, stem := range []string{"gcc-toolset-", "devtoolset-"} {
		for _, dir := range h.Newest("/opt/rh", stem) {
			if version.Major(strings.TrimPrefix(path.Base(dir), stem)) <= newestListedToolset {
				prefixes = append(prefixes, dir+"/root/usr")
			}
		}
	}
	return prefixes
}

// GCCOf returns the installation that a GCC driver belongs to, without running it. It returns "" if the
// driver's name and the files around it leave that open.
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
			if numbered := bin + "/gcc-" + strconv.Itoa(g.Major()); major == 0 { // plain gcc is the release that has no gcc-N of its own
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

// GCCName reports whether a file name is that of a GCC driver, such as x86_64-linux-gnu-gcc-12. It also
// returns the major version in the name, or 0.
func GCCName(name string) (major int, ok bool) {
	parts := strings.Split(name, "-")
	if major = version.Major(parts[len(parts)-1]); major > 0 && len(parts) > 1 {
		parts = parts[:len(parts)-1]
	}
	return major, slices.Contains([]string{"gcc", "g++", "cc", "c++"}, parts[len(parts)-1])
}
