package install

import (
	"path"
	"slices"
	"strconv"

	"rules_rocm/internal/facts/loader"
)

// cxxRuntime lists the libraries that always come from the machine, never from a downloaded toolkit. They must be
// as new as the C++ toolchain.
var cxxRuntime = []string{"libgcc_s.so.1", "libstdc++.so.6"}

// packagedLibDirs returns the directories of a downloaded toolkit that the loader would search by default if its
// packages were installed. A directory that has a glibc is left out, because its libraries are built for
// another loader than the machine's.
func (in *Install) packagedLibDirs() []string {
	if in.Trees == nil {
		return nil
	}
	topDirs, triplet := slices.Clone(in.Trees), loader.Triplets()[0]
	for _, prefix := range in.Prefixes { // an archive may have everything one directory down
		for dir := path.Dir(prefix); in.isUnpacked(dir); dir = path.Dir(dir) {
			topDirs = appendNew(topDirs, dir)
		}
	}
	system := Open(in.h, topDirs...).existingDirs("usr/lib/"+triplet, "lib/"+triplet, "opt/amdgpu/lib/"+triplet, "usr/lib64")
	return slices.DeleteFunc(appendNew(in.LibDirs(), system...), func(dir string) bool { return in.h.Exists(dir + "/libc.so.6") })
}

func (in *Install) isUnpacked(p string) bool {
	return slices.ContainsFunc(in.Trees, func(tree string) bool { return Within(p, tree) })
}

// packagedLibrary returns the file in packagedLibDirs for a DT_NEEDED name, or "".
func (in *Install) packagedLibrary(name, machine string) string {
	if slices.Contains(cxxRuntime, name) {
		return ""
	}
	return loader.New(in.h).First(loader.In(in.packagedLibDirs(), name), machine)
}

// Loaded lists the shared libraries that some programs load from a downloaded toolkit.
type Loaded struct {
	Files []string
	// Dirs are the directories that must be in LD_LIBRARY_PATH, since no run path leads to them.
	Dirs []string
}

// LoadedBy returns the libraries of a downloaded toolkit that programs need, directly or transitively. For a
// local install the result is empty.
func (in *Install) LoadedBy(programs []string) Loaded {
	var loaded Loaded
	queue := slices.DeleteFunc(slices.Clone(programs), func(p string) bool { return !in.isUnpacked(p) })
	for ; len(queue) > 0; queue = queue[1:] {
		object, _ := in.h.Library(queue[0]) // a script needs nothing
		var runPath []string
		for _, entry := range object.RunPath {
			runPath = append(runPath, path.Clean(loader.ExpandTokens(entry, path.Dir(queue[0]))[0]))
		}
		runPath = slices.DeleteFunc(runPath, func(dir string) bool { return !in.isUnpacked(dir) })
		for _, needed := range object.Needed {
			file := loader.New(in.h).First(loader.In(runPath, needed), object.Machine)
			if file == "" {
				if file = in.packagedLibrary(needed, object.Machine); file != "" {
					loaded.Dirs = appendNew(loaded.Dirs, path.Dir(file))
				}
			}
			if file != "" && !slices.Contains(loaded.Files, file) {
				loaded.Files, queue = append(loaded.Files, file), append(queue, file)
			}
		}
	}
	return loaded
}

// LLVMTools returns a clang and the programs that it may start. They are listed by name, since clang's
// directory may be /usr/bin.
func (in *Install) LLVMTools(c Clang) []string {
	bin, view := path.Dir(c.Path), in.h.Lenient()
	tools := []string{c.Path}
	for _, name := range []string{
		"clang", "clang++", "clang-" + strconv.Itoa(c.Major), "amdclang", "amdclang++", "amdllvm", "clang.cfg", "clang++.cfg", "rocm.cfg",
		"lld", "ld.lld", "clang-offload-bundler", "clang-offload-packager", "clang-linker-wrapper",
		"llvm-ar", "llvm-link", "llvm-mc", "llvm-objcopy", "llvm-offload-binary", "llc", "opt",
	} {
		if p := path.Join(bin, name); p != c.Path && view.IsFile(p) {
			tools = append(tools, p)
		}
	}
	return tools
}

// ROCmIncludeNames returns the names that belong to ROCm in an include directory that it shares with other
// software.
func (in *Install) ROCmIncludeNames() []string {
	return slices.DeleteFunc(in.rocmIncludes(), func(name string) bool { return name == Libdrm })
}
