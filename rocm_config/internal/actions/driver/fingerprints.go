package driver

import (
	"errors"
	"os"
	"os/exec"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"rules_rocm/rocm_config/internal/actions/fingerprint"
	"rules_rocm/rocm_config/internal/facts/compiler"
)

// fingerprintToolkit hashes the toolkit's compilers, their shared libraries, their headers and the device libraries.
func (st step) fingerprintToolkit(s *Settings) error {
	set := fingerprint.NewSet()
	// Clang is run again here, since a wrapper script or a new GCC may have changed its jobs after configuring.
	probe := slices.Concat(installFlags(s, nil), s.Steps.Flags, []string{"-###", "-nogpulib", "--offload-arch=" + probeTarget, "-x", "hip", "-c", os.DevNull})
	printed, _ := queryClang(s, probe...) // if this fails, the settings still name the programs
	programs := []string{s.Clang, s.Steps.Linker, s.Steps.Bundler, s.Host, subprogramPath(s.Host, "cc1plus")}
	for _, name := range []string{"clang", "lld", "clang-offload-bundler"} {
		programs = append(programs, subprogramPath(s.Clang, name))
	}
	for _, job := range compiler.Jobs(printed) {
		programs = append(programs, job[0])
	}
	addPrograms(set, programs)
	for line := range strings.Lines(printed) {
		if file, ok := strings.CutPrefix(line, "Configuration file: "); ok {
			set.AddFile(strings.TrimSpace(file))
		}
	}
	dirs := []string{s.Bitcode}
	if s.ResourceDir != "" {
		dirs = append(dirs, s.ResourceDir+"/include", s.ResourceDir+"/share")
	}
	for _, dir := range slices.Concat(compiler.ParseJobs(printed).Includes, s.HostIncludes) {
		if strings.Contains(dir, "/c++") {
			dirs = append(dirs, dir)
		}
	}
	return st.writeFingerprint(set, dirs)
}

// fingerprintSystem hashes the host compiler, and every absolute directory in which a HIP source may find a header that no rule declares.
func (st step) fingerprintSystem(s *Settings) error {
	probed, err := st.hostToolchain().Probe()
	if err != nil {
		return err
	}
	set := fingerprint.NewSet()
	addPrograms(set, []string{st.hostCompiler, subprogramPath(st.hostCompiler, "cc1plus")})
	dirs := probed.Includes
	if s.ResourceDir != "" { // clang's own libc++, for a target that asks for it
		dirs = append(dirs, path.Join(s.ResourceDir, "../../../include/c++/v1"))
	}
	for _, dir := range st.includeDirs { // a toolchain may allow far more than headers, such as all of /usr
		if slices.Contains(strings.Split(dir, "/"), "include") && dir != s.HIPInclude {
			dirs = append(dirs, dir)
		}
	}
	return st.writeFingerprint(set, dirs)
}

// subprogramPath returns the path of a program, such as cc1plus, that a compiler would start, or "".
func subprogramPath(compilerPath, name string) string {
	text, _ := exec.Command(compilerPath, "-no-canonical-prefixes", "-print-prog-name="+name).Output() // a compiler that fails starts no program
	if program := strings.TrimSpace(string(text)); strings.Contains(program, "/") {
		return program
	}
	return ""
}

// addPrograms adds each program once, under the first of its names.
func addPrograms(set *fingerprint.Set, programs []string) {
	seen := map[string]bool{}
	for _, program := range programs {
		if resolved, err := filepath.EvalSymlinks(program); program != "" && (err != nil || !seen[resolved]) {
			seen[resolved] = true
			set.AddProgram(program)
		}
	}
}

func (st step) writeFingerprint(set *fingerprint.Set, dirs []string) error {
	problems := []error{os.MkdirAll(st.linksDir, 0o777)}
	for _, dir := range dirs {
		problems = append(problems, set.AddTree(dir))
	}
	if err := errors.Join(problems...); err != nil {
		return err
	}
	if !isOnExecutor() {
		if err := set.Link(st.linksDir, st.mayLinkDirectories); err != nil {
			return err
		}
	}
	return writeJSON(st.output, set.Sum())
}

// isOnExecutor reports whether this action runs remotely, where a link to a file would mean nothing
// to Bazel. A remote action's inputs are plain files, and a local one's are links.
func isOnExecutor() bool {
	info, err := os.Lstat(path.Clean(os.Args[0]))
	return err == nil && info.Mode().IsRegular()
}
