package doctor

import (
	"fmt"
	"path"
	"regexp"
	"slices"
	"strings"

	"rules_rocm/internal/facts/install"
	"rules_rocm/internal/format/words"
	"rules_rocm/internal/tables/envvar"
	"rules_rocm/internal/tables/finding"
)

// droppedFeature is a name or a device library that the install needs and that clang no longer provides.
type droppedFeature struct {
	evidence string
	// since is the first clang without it.
	since int
	// flags restore it. They are nil if no flag can.
	flags []string
	// restored is set if HIPCC_COMPILE_FLAGS_APPEND already restores it.
	restored bool
}

// clangTooNew reports a clang that has dropped something that the install's headers or bitcode rely on.
func clangTooNew(e *checker) {
	if e.Config.Clang == nil || e.Config.Bitcode == nil {
		return
	}
	all := slices.Concat(e.neededDroppedNames(), e.neededDroppedLibraries())
	missing := slices.DeleteFunc(slices.Clone(all), func(g droppedFeature) bool { return g.restored })
	var where, flags []string
	since := e.Config.Clang.Major
	for _, g := range missing {
		where, flags, since = append(where, g.evidence), append(flags, g.flags...), min(since, g.since)
	}
	// A user who passes all the suggested flags has already seen what they cannot fix.
	if len(missing) == 0 || len(flags) == 0 && len(missing) < len(all) {
		return
	}
	if slices.Contains(flags, linkBitcode) { // The host pass links the bitcode too, and warns of its triple.
		flags = append(flags, "-Wno-linker-warnings")
	}
	fix := fmt.Sprint("use a clang older than ", since)
	if e.Config.Bitcode.LLVM() >= since {
		fix += ", with bitcode that it can read"
	}
	if len(flags) > 0 {
		fix += "; or add to " + string(envvar.CompileAppend) + ": " + words.Join(flags)
	}
	e.Findings.Warn(finding.ClangTooNew, e.Config.Clang.Title()+" is too new for "+e.describeInstall(), fix, where...)
}

func (e *checker) neededDroppedNames() []droppedFeature {
	var dropped []droppedFeature
	clang, hip := e.Config.Clang, e.Config.Component(install.HIP).Found
	for _, row := range droppedNames() {
		if clang.Major < row.since || !hip.Before(row.before.Major, row.before.Minor) || !e.hipHeaderUses(row.header, row.name) {
			continue
		}
		if clang.ResourceDir != "" && e.fileUses(clang.ResourceDir+"/include/__clang_hip_libdevice_declares.h", row.name) {
			continue // This build of clang still declares the name.
		}
		g := droppedFeature{since: row.since, restored: e.appendedFlagsDefine(row.name)}
		g.evidence = fmt.Sprintf("%s does not compile: %s uses %s", row.included, row.header, row.name)
		if row.value == "" {
			g.evidence += " and more such names, which no flag restores"
		} else {
			g.flags = []string{"-D" + row.name + "=" + row.value}
		}
		dropped = append(dropped, g)
	}
	return dropped
}

const linkBitcode = "-mlink-builtin-bitcode"

func (e *checker) neededDroppedLibraries() []droppedFeature {
	var dropped []droppedFeature
	clang, b := e.Config.Clang, e.Config.Bitcode
	for _, row := range droppedLibraries() {
		since := install.UnlinkedSince(row.library)
		if clang.Major < since || !b.Has(row.library) || namesLibrary(clang.Probe.Bitcode, row.library) {
			continue
		}
		user := path.Base(b.File("ocml"))
		needed := b.LLVM() != 0 && b.LLVM() <= row.lastLLVM
		if row.header != "" {
			user, needed = row.header, e.Config.Component(install.HIP).Found.Before(7, 0) && e.hipHeaderUses(row.header, row.symbol)
		}
		if needed {
			dropped = append(dropped, droppedFeature{
				evidence: fmt.Sprintf("some kernels do not link: %s uses %s, and clang leaves out %s", user, row.symbol, path.Base(b.File(row.library))),
				since:    since,
				flags:    []string{"-Xclang", linkBitcode, "-Xclang", b.File(row.library)},
				restored: namesLibrary(e.Config.HIPCCFlags.CompileAppend, row.library),
			})
		}
	}
	return dropped
}

// namesLibrary reports whether an argument names a device library, in either its _on or its _off variant.
func namesLibrary(args []string, library string) bool {
	stem := strings.TrimSuffix(strings.TrimSuffix(library, "_on"), "_off")
	return slices.ContainsFunc(args, regexp.MustCompile(`(^|[/=])`+stem+`(_on|_off)?(\.amdgcn)?\.bc$`).MatchString)
}

// appendedFlagsDefine reports whether a -D or an -include in HIPCC_COMPILE_FLAGS_APPEND may provide a
// name. The header is not read, since a snapshot would then hold the user's own source.
func (e *checker) appendedFlagsDefine(name string) bool {
	args := e.Config.HIPCCFlags.CompileAppend
	for i, arg := range args {
		if arg == "-D" && i+1 < len(args) {
			arg += args[i+1]
		}
		if rest, ok := strings.CutPrefix(arg, "-D"+name); ok && (rest == "" || rest[0] == '=' || rest[0] == '(') {
			return true
		}
		if strings.HasPrefix(arg, "-include") {
			return true
		}
	}
	return false
}

func (e *checker) hipHeaderUses(header, name string) bool {
	dir := e.Config.Component(install.HIP).IncludeDir
	return dir != "" && e.fileUses(path.Join(dir, "hip/amd_detail", header), name)
}

func (e *checker) fileUses(file, name string) bool {
	text, _ := e.h.Text(file)
	return regexp.MustCompile(`\b` + name + `\b`).MatchString(text)
}
