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

// fingerprintToolkit covers what the toolkit's compilers are made of, and the headers that come with them.
func (st step) fingerprintToolkit(s *Settings) error {
	set := fingerprint.NewSet()
	// Asked now, since a wrapper or a new GCC may have changed the answer after configuring.
	question := slices.Concat(installFlags(s, nil), s.Steps.Flags, []string{"-###", "-nogpulib", "--offload-arch=" + probeTarget, "-x", "hip", "-c", os.DevNull})
	answer, _ := askClang(s, question...) // with no answer, the settings still name the programs
	programs := []string{s.Clang, s.Steps.Linker, s.Steps.Bundler, s.Host, programBehind(s.Host, "cc1plus")}
	for _, name := range []string{"clang", "lld", "clang-offload-bundler"} {
		programs = append(programs, programBehind(s.Clang, name))
	}
	for _, job := range compiler.Jobs(answer) {
		programs = append(programs, job[0])
	}
	addPrograms(set, programs)
	for line := range strings.Lines(answer) {
		if file, ok := strings.CutPrefix(line, "Configuration file: "); ok {
			set.AddFile(strings.TrimSpace(file))
		}
	}
	dirs := []string{s.Bitcode}
	if s.ResourceDir != "" {
		dirs = append(dirs, s.ResourceDir+"/include", s.ResourceDir+"/share")
	}
	for _, dir := range slices.Concat(compiler.ParseJobs(answer).Includes, s.HostIncludes) {
		if strings.Contains(dir, "/c++") {
			dirs = append(dirs, dir)
		}
	}
	return st.writeFingerprint(set, dirs)
}

// fingerprintSystem covers every absolute directory in which a HIP source may find a header that no rule declares.
func (st step) fingerprintSystem(s *Settings) error {
	answer, err := st.hostToolchain().Ask()
	if err != nil {
		return err
	}
	set := fingerprint.NewSet()
	addPrograms(set, []string{st.hostCompiler, programBehind(st.hostCompiler, "cc1plus")})
	dirs := answer.Includes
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

// programBehind returns the program that a compiler would start under a name, or "".
func programBehind(compilerPath, name string) string {
	text, _ := exec.Command(compilerPath, "-no-canonical-prefixes", "-print-prog-name="+name).Output() // one that fails starts none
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
	problems := []error{os.MkdirAll(st.links, 0o777)}
	for _, dir := range dirs {
		problems = append(problems, set.AddTree(dir))
	}
	if err := errors.Join(problems...); err != nil {
		return err
	}
	links := st.links
	if isOnExecutor() {
		links = ""
	}
	sum, err := set.Sum(links)
	if err != nil {
		return err
	}
	return writeJSON(st.output, sum)
}

// isOnExecutor reports whether this action runs remotely, where a link to a file would mean nothing
// to Bazel. A remote action's inputs are plain files, and a local one's are links.
func isOnExecutor() bool {
	info, err := os.Lstat(path.Clean(os.Args[0]))
	return err == nil && info.Mode().IsRegular()
}
