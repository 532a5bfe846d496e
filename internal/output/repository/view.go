package repository

import (
	"maps"
	"path"
	"slices"
	"strconv"
	"strings"

	"rules_rocm/internal/actions/toolkit"
	"rules_rocm/internal/facts/install"
	"rules_rocm/internal/policy/placement"
)

// linkInstall fills placement.DistView and placement.IncludeView with links to the install's files.
func (b *builder) linkInstall() {
	b.files["rocm/"+placement.DistView+"/.info/version"] = b.Release.String() + "\n"
	if b.place.Downloaded() {
		b.links[path.Join(placement.Package, placement.ToolkitLink)] = b.place.Toolkit
	}
	if !b.place.CanLink() {
		// The machine that runs Bazel lacks the headers, so write stubs that include the executor's.
		for _, file := range install.Files(b.h, b.includes) {
			if validInLabel(file.Name) && !strings.Contains(file.Path, `"`) {
				b.files[path.Join("rocm", placement.IncludeView, file.Name)] = "#include \"" + file.Path + "\"\n"
			}
		}
		return
	}
	b.linkHeadersAndLibraries()
	b.link(placement.DistView+"/amdgcn/bitcode", b.Bitcode.Dir)
	for _, tool := range []string{"hipcc", "hipconfig", "rocminfo", "rocm_agent_enumerator"} {
		b.link(placement.DistView+"/bin/"+tool, b.Install.Tool(tool))
	}
	if hipcc := b.Install.Tool("hipcc"); hipcc != "" { // An older hipcc is a launcher that looks for these files beside its link.
		for _, name := range []string{"hipcc.pl", "hipcc.bin", "hipconfig.pl", "hipconfig.bin", "hipvars.pm"} {
			if p := path.Join(path.Dir(hipcc), name); b.h.Lenient().IsFile(p) {
				b.link(placement.DistView+"/bin/"+name, p)
			}
		}
	}
	for _, file := range []string{"bin/.hipVersion", "share/hip/version"} {
		if p := path.Join(b.HIPPrefix(), file); b.h.IsFile(p) {
			b.link(placement.DistView+"/"+file, p)
		}
	}
	llvmViews := []string{placement.DistView + "/llvm", placement.DistView + "/lib/llvm"}
	if name := path.Base(b.Clang.Prefix()); strings.HasPrefix(name, "llvm-") { // Debian's hipcc looks for clang in ROCM_PATH/lib/llvm-N.
		llvmViews = append(llvmViews, placement.DistView+"/lib/"+name)
	}
	tools := b.llvmTools()
	for _, llvm := range llvmViews {
		for _, tool := range tools {
			b.link(llvm+"/bin/"+path.Base(tool), tool)
		}
		if dir := b.Clang.ResourceDir; b.h.Lenient().IsDir(dir + "/include") {
			b.link(llvm+"/lib/clang/"+resourceName(dir, b.Clang.Major)+"/include", dir+"/include")
		}
	}
}

func (b *builder) linkHeadersAndLibraries() {
	for _, entry := range b.includes {
		b.link(path.Join(placement.IncludeView, entry.Name), entry.Path)
		b.link(path.Join(placement.DistView, "include", entry.Name), entry.Path)
	}
	for _, c := range b.components {
		if c.Library.Exists() {
			b.link(path.Join(placement.DistView, "lib", linkName(c.Library)), c.Library.Path)
		}
		for _, file := range b.runtime[c.Name] {
			b.linkRuntime(placement.DistView, file)
			b.linkRuntime(b.runfilesRoot(), file)
		}
	}
}

// headerView returns the links in placement.IncludeView for a local install, so that the driver can recreate them in a
// sandbox.
func (b *builder) headerView() toolkit.HeaderView {
	if !b.place.IsLocal() {
		return toolkit.HeaderView{}
	}
	view := toolkit.HeaderView{Dir: b.place.ExecPath(placement.IncludeView), Links: map[string]string{}}
	for name, target := range b.links {
		if name, ok := strings.CutPrefix(name, path.Join(placement.Package, placement.IncludeView)+"/"); ok {
			view.Links[name] = target
		}
	}
	return view
}

// link adds a link in //rocm, unless that name has one already or Bazel cannot hold the name or the target.
func (b *builder) link(name, target string) {
	if name = "rocm/" + name; target != "" && b.links[name] == "" && validInLabel(name) && validForBazel(target) {
		b.links[name] = target
	}
}

// ifLinked returns a list of one name in //rocm if that name has a link, and an empty list otherwise.
func (b *builder) ifLinked(name string) []string {
	if b.links["rocm/"+name] == "" {
		return nil
	}
	return []string{name}
}

// linkName returns a library's name without its version, as in libfoo.so.
func linkName(l install.Library) string {
	if stem, _, shared := strings.Cut(path.Base(l.Path), ".so"); shared {
		return stem + ".so"
	}
	return path.Base(l.Path)
}

// resourceName returns the name of clang's resource directory under lib/clang.
func resourceName(dir string, major int) string {
	if dir == "" {
		return strconv.Itoa(major)
	}
	return path.Base(dir)
}

func (b *builder) llvmTools() []string { return b.Install.LLVMTools(b.Clang.Clang) }

// splitDirectoryLinks replaces a link to a directory by links to its entries, if other links or files must be created
// under it. Bazel would otherwise create those through the link, inside the install.
func (b *builder) splitDirectoryLinks() {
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

// linkRuntime links to a file or directory that programs need at run time. A directory with a cycle of symbolic links
// would fail Bazel's glob, so its files are linked one by one.
func (b *builder) linkRuntime(root string, file install.Runtime) {
	name := path.Join(root, file.Name)
	if !file.Dir || len(b.survey(file.Path).Loops) == 0 {
		b.link(name, file.Path)
		return
	}
	for _, child := range b.survey(file.Path).Files {
		b.link(path.Join(name, child), path.Join(file.Path, child))
	}
}
