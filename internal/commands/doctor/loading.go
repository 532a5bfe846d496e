package doctor

import (
	"cmp"
	"path"
	"slices"
	"strings"

	"rules_rocm/internal/facts/install"
	"rules_rocm/internal/facts/loader"
	"rules_rocm/internal/format/binfmt"
	"rules_rocm/internal/format/version"
	"rules_rocm/internal/tables/finding"
)

const cLibrary = "libc.so.6"

// compilerTools returns the programs that a compile, a link and detection may run.
func (e *checker) compilerTools() []string {
	var tools []string
	add := func(p string) {
		if path.IsAbs(p) && e.h.IsFile(p) && !slices.ContainsFunc(tools, func(seen string) bool { return e.h.Same(seen, p) }) {
			tools = append(tools, p)
		}
	}
	if c := e.Config.Clang; c != nil {
		add(c.Path)
		add(c.Probe.Tools.Linker)
		add(c.Probe.Tools.Bundler)
		for _, name := range []string{
			"clang", "lld", "ld.lld", "clang-offload-bundler", "clang-offload-packager", "clang-linker-wrapper", "llvm-link", "llvm-mc", "llvm-objcopy", "opt", "llc",
		} {
			add(path.Join(path.Dir(c.Path), name))
		}
	}
	if e.Config.HostCompiler != nil {
		add(e.Config.HostCompiler.Path)
	}
	for _, name := range []string{"hipcc", "amdclang++", "rocminfo"} {
		add(e.Config.Install.Tool(name))
	}
	return tools
}

// unloadableTools reports the compiler's programs that the loader cannot start.
func unloadableTools(e *checker) {
	var images []*loader.Image
	for _, tool := range e.compilerTools() {
		images = append(images, e.loader.Load(tool))
	}
	e.reportFailures(images, "start", e.isRealFailure)
}

// missingTools reports a clang that finds no lld or no offload bundler. "clang -###" then prints the tool's name
// without a directory.
func missingTools(e *checker) {
	c := e.Config.Clang
	if c == nil || e.h.RecordedBefore(firstFormatWithLibraries) {
		return
	}
	const firstWithObjcopy = 16
	if objcopy := path.Join(path.Dir(c.Probe.Tools.Bundler), install.ObjcopyPart); e.h.Live() && path.IsAbs(objcopy) && c.Major >= firstWithObjcopy &&
		!e.h.IsFile(objcopy) && !e.h.IsFile(path.Join(path.Dir(e.h.Real(c.Probe.Tools.Bundler)), install.ObjcopyPart)) && e.h.Which(install.ObjcopyPart) == "" {
		e.Findings.Warn(finding.NoCompiler, "clang-offload-bundler finds no llvm-objcopy, so no device code gets into an object",
			e.Config.HowToAdd(install.ObjcopyPart), "no "+objcopy)
	}
	for _, tool := range []struct{ part, program, effect string }{
		{install.LinkerPart, c.Probe.Tools.Linker, "no device code links"},
		{install.BundlerPart, c.Probe.Tools.Bundler, "no device code gets into an object"},
	} {
		if tool.program != "" && !strings.Contains(tool.program, "/") && e.h.Which(tool.program) == "" {
			e.Findings.Warn(finding.NoCompiler, e.Config.DescribeClang()+" finds no "+tool.part+", so "+tool.effect, e.Config.HowToAdd(tool.part),
				"no "+path.Join(path.Dir(c.Path), tool.program))
		}
	}
}

// unloadableLibraries reports the install's libraries that no program can load. A dependency in the install counts as
// found, since a program's rpath leads there.
func unloadableLibraries(e *checker) {
	var images []*loader.Image
	dirs := e.installDirs()
	for _, c := range e.Config.Components {
		if c.Library.Soname != "" {
			images = append(images, e.loader.Load(e.bySoname(c.Library).Path, dirs...))
		}
	}
	e.reportFailures(images, "be loaded", e.isRealFailure)
}

// unloadableFile reports why the loader would refuse a file that the user named. A snapshot did not record that file's
// dependencies, so there it reports only a ROCm library that is installed where the loader does not look.
func (e *checker) unloadableFile(name string, lib binfmt.Library) {
	certain := e.isRealFailure
	if e.h.IsSnapshot() {
		certain = func(_ *loader.Image, f loader.Failure) bool {
			return lib.RunPath == nil && f.Found == nil && install.Owner(f.Name) != nil && e.findInAnyROCm(f.Name) != ""
		}
	}
	image := e.loader.Start(e.h.Abs(name), lib)
	image.Objects[0].Path = name
	if lib.Machine == "" || slices.ContainsFunc(image.Objects[1:], isCLibrary) || e.isNative(lib) {
		e.reportFailures([]*loader.Image{image}, "be loaded", certain)
		e.knownForLoading(image)
	}
}

func isCLibrary(o *loader.Object) bool { return o.Soname == cLibrary }

// isNative reports whether a file is for this machine's CPU, as far as its C library tells.
func (e *checker) isNative(lib binfmt.Library) bool {
	c, _ := e.h.Library(cmp.Or(e.loader.BySystem(cLibrary), "/"))
	return !strings.HasPrefix(lib.Machine, "AMDGPU") && (c.Machine == "" || c.Machine == lib.Machine)
}

// isRealFailure reports whether a failure is the machine's, and not a gap in a snapshot or in the directory of --root.
// One that lacks even the C library has left out all the system's libraries.
func (e *checker) isRealFailure(m *loader.Image, f loader.Failure) bool {
	if e.h.Live() {
		return true
	}
	lacksSystem := slices.ContainsFunc(m.Failures, func(f loader.Failure) bool { return f.Name == cLibrary && f.Found == nil })
	return !e.h.RecordedBefore(firstFormatWithLibraries) && (!lacksSystem || f.Found != nil || e.findInAnyROCm(f.Name) != "")
}

// firstFormatWithLibraries is the first snapshot format that records the dependencies of libraries, kernel packs, and
// GCC's directories.
const firstFormatWithLibraries = 2

// reportFailures adds one finding for each library that is missing, damaged or too old, however many files need it.
func (e *checker) reportFailures(images []*loader.Image, verb string, certain func(*loader.Image, loader.Failure) bool) {
	type cause struct {
		loader.Failure
		stopped, where []string
	}
	var causes []*cause
	for _, m := range images {
		for _, f := range m.Failures {
			if !certain(m, f) {
				continue
			}
			i := slices.IndexFunc(causes, func(c *cause) bool { return c.Name == f.Name && (c.Found == nil) == (f.Found == nil) })
			if i < 0 {
				i, causes = len(causes), append(causes, &cause{Failure: f})
			}
			c := causes[i]
			c.stopped, c.where = appendNew(c.stopped, m.Objects[0].Path), appendNew(c.where, describeFailure(f))
		}
	}
	for _, c := range causes[:min(len(causes), maxUnloadable)] {
		subject := c.stopped[0]
		if len(c.stopped) > 1 {
			subject += " and " + countOf(len(c.stopped)-1, "other file")
		}
		switch {
		case c.Found == nil:
			e.Findings.Warn(finding.CannotLoad, subject+" cannot "+verb+": the loader does not find "+c.Name, e.fixMissingLibrary(c.Failure), truncate(c.where)...)
		case c.Found.NotELF:
			e.Findings.Warn(finding.CannotLoad, subject+" cannot "+verb+": the "+c.Name+" that the loader takes is not a library",
				"install "+c.Found.Path+" again, or remove it: such a file is left by a full disk, or by a copy that does not preserve symbolic links", truncate(c.where)...)
		default:
			e.Findings.Warn(finding.CannotLoad, subject+" cannot "+verb+": the "+c.Name+" that the loader takes is too old", e.fixOldLibrary(c.Failure), truncate(c.where)...)
		}
	}
}

// maxUnloadable is the most libraries that are reported for one file, or for the install.
const maxUnloadable = 32

func describeFailure(f loader.Failure) string {
	if f.Found == nil {
		return f.By.Path + " needs " + f.Name
	} else if f.Found.NotELF {
		return f.By.Path + " needs " + f.Name + ", and " + f.Found.Path + " is not an ELF file"
	}
	versions := slices.SortedFunc(slices.Values(f.Versions), version.CompareNames)
	return f.By.Path + " needs " + strings.Join(versions, ", ") + ", which " + f.Found.Path + " lacks"
}
