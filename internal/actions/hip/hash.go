package hip

import (
	"crypto/sha256"
	"errors"
	"fmt"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"
	"syscall"

	"github.com/spf13/pflag"

	"rules_rocm/internal/actions/fingerprint"
	"rules_rocm/internal/actions/toolkit"
	"rules_rocm/internal/facts/compiler"
)

// fingerprintLinks is the part of a verb that hashes files which are no inputs.
type fingerprintLinks struct {
	linksDir           string
	mayLinkDirectories bool
}

func (l *fingerprintLinks) declare(flags *pflag.FlagSet) {
	flags.StringVar(&l.linksDir, "links", "", "an output directory for links to the hashed files")
	flags.BoolVar(&l.mayLinkDirectories, "link-directories", false, "Bazel follows a link to a directory in an output")
}

// write hashes programs, files and directories into the action's output.
func (l *fingerprintLinks) write(a *action, s *toolkit.Settings, programs, files, dirs []string) error {
	set := fingerprint.NewSet()
	problems := []error{os.MkdirAll(l.linksDir, 0o777)}
	seen := map[string]bool{}
	for _, program := range programs { // each once, under the first of its names
		if resolved, err := filepath.EvalSymlinks(program); program != "" && (err != nil || !seen[resolved]) {
			seen[resolved] = true
			problems = append(problems, set.AddProgram(s.Command(program)))
		}
	}
	for _, file := range files {
		set.AddFile(file)
	}
	for _, dir := range dirs {
		problems = append(problems, set.AddTree(dir))
	}
	if err := errors.Join(problems...); err != nil {
		return err
	}
	if runsOnBazelsMachine() {
		if err := set.Link(l.linksDir, l.mayLinkDirectories); err != nil {
			return err
		}
	}
	return writeJSON(a.output, set.Sum())
}

// runsOnBazelsMachine is false on a remote executor, where a link to a file would mean nothing to Bazel. Each of
// Bazel's own strategies runs an action in execroot/WORKSPACE, the hermetic sandbox too.
func runsOnBazelsMachine() bool {
	dir, err := syscall.Getwd()
	return err == nil && path.Base(path.Dir(dir)) == "execroot"
}

// subprograms returns the paths of the programs, such as cc1plus, that a compiler would start.
func subprograms(s *toolkit.Settings, compilerPath string, names ...string) ([]string, error) {
	var programs []string
	for _, name := range names {
		result, err := s.Command(compilerPath, "-no-canonical-prefixes", "-print-prog-name="+name).Run() // one that refuses starts none
		if err != nil {
			return nil, err
		}
		if program := strings.TrimSpace(result.Stdout); strings.Contains(program, "/") {
			programs = append(programs, program)
		}
	}
	return programs, nil
}

// probeJobs returns what clang -### prints now. A wrapper script or a new GCC may have changed that after configuring.
func probeJobs(s *toolkit.Settings, options ...string) (string, error) {
	probe := []string{"-###", "-nogpulib", "--offload-arch=" + probeTarget, "-x", "hip", "-c", os.DevNull}
	result, err := s.Command(slices.Concat([]string{s.Clang}, s.InstallFlags(nil), options, probe)...).Run() // after a refusal, the settings name the programs
	return result.Stderr, err
}

// hashCompiler hashes clang, the programs that it starts, and their shared libraries. That is all that a back end depends on.
type hashCompiler struct {
	withToolkit
	fingerprintLinks
}

func (v *hashCompiler) declare(flags *pflag.FlagSet) {
	v.withToolkit.declare(flags)
	v.fingerprintLinks.declare(flags)
}

func (v *hashCompiler) run(a *action) error {
	if err := v.load(); err != nil {
		return err
	}
	printed, err := probeJobs(v.Settings)
	if err != nil {
		return err
	}
	programs := []string{v.Clang, v.Tools.Linker, v.Tools.Bundler}
	for _, j := range compiler.Jobs(printed) {
		programs = append(programs, j[0], path.Join(path.Dir(j[0]), "clang")) // clang-linker-wrapper starts the clang beside it
	}
	if !v.Tools.Known() {
		named, err := subprograms(v.Settings, v.Clang, "clang", "lld", "clang-offload-bundler")
		if err != nil {
			return err
		}
		programs = append(programs, named...)
	}
	return v.write(a, v.Settings, programs, nil, nil)
}

// hashToolkit hashes what a compile by the crosstool reads beside clang: the host compiler, both compilers' own headers, and the device libraries.
type hashToolkit struct{ hashCompiler }

func (v *hashToolkit) run(a *action) error {
	if err := v.load(); err != nil {
		return err
	}
	printed, err := probeJobs(v.Settings)
	if err != nil {
		return err
	}
	var programs, files []string
	if v.Host != "" {
		if programs, err = subprograms(v.Settings, v.Host, "cc1plus"); err != nil {
			return err
		}
	}
	for line := range strings.Lines(printed) {
		if file, ok := strings.CutPrefix(line, "Configuration file: "); ok {
			files = append(files, strings.TrimSpace(file))
		}
	}
	dirs := []string{v.Bitcode}
	if v.ResourceDir != "" {
		dirs = append(dirs, v.ResourceDir+"/include", v.ResourceDir+"/share")
	}
	for _, dir := range slices.Concat(compiler.ParseJobs(printed).Includes, v.HostIncludes) {
		if strings.Contains(dir, "/c++") {
			dirs = append(dirs, dir)
		}
	}
	return v.write(a, v.Settings, append(programs, v.Host), files, dirs)
}

// hashSystem hashes the C++ toolchain's compiler, and every absolute directory in which a HIP source may find a header that no rule declares.
type hashSystem struct {
	withHostToolchain
	fingerprintLinks
	includeDirs []string
}

func (v *hashSystem) declare(flags *pflag.FlagSet) {
	v.withHostToolchain.declare(flags)
	v.fingerprintLinks.declare(flags)
	flags.StringArrayVar(&v.includeDirs, "include-dir", nil, "one of the C++ toolchain's built-in include directories")
	flags.String("listing", "", "a hash of the names in the system's include directories, which only changes the action's key")
}

func (v *hashSystem) run(a *action) error {
	if err := v.load(); err != nil {
		return err
	}
	probed, err := v.hostToolchain(a).Probe()
	if err != nil {
		return err
	}
	programs, err := subprograms(v.Settings, v.hostCompiler, "cc1plus")
	if err != nil {
		return err
	}
	ownDirs, err := clangsOwnDirs(v.Settings)
	if err != nil {
		return err
	}
	dirs := slices.Concat(probed.Includes, ownDirs)
	if v.ResourceDir != "" { // clang's own libc++, for a target that asks for it
		dirs = append(dirs, path.Join(v.ResourceDir, "../../../include/c++/v1"))
	}
	for _, dir := range v.includeDirs { // a toolchain may allow far more than headers, such as all of /usr
		if slices.Contains(strings.Split(dir, "/"), "include") && dir != v.HIPInclude {
			dirs = append(dirs, dir)
		}
	}
	return v.write(a, v.Settings, append(programs, v.hostCompiler), nil, dirs)
}

// clangsOwnDirs returns the include directories that clang adds even with -nostdinc, as AMD's does for its omp.h.
func clangsOwnDirs(s *toolkit.Settings) ([]string, error) {
	if s.Downloaded { // its headers are inputs
		return nil, nil
	}
	printed, err := probeJobs(s, "-nostdinc", "-nogpuinc", "-fopenmp")
	var dirs []string
	for _, dir := range compiler.ParseJobs(printed).Includes {
		if path.IsAbs(dir) && !strings.HasPrefix(dir, s.ResourceDir+"/") && path.Clean(dir) != s.HIPInclude {
			dirs = append(dirs, dir)
		}
	}
	return slices.Compact(slices.Sorted(slices.Values(dirs))), err
}

// hashHeaders hashes the names and the contents of the files after "--".
type hashHeaders struct{}

func (*hashHeaders) declare(*pflag.FlagSet) {}

func (*hashHeaders) run(a *action) error {
	sum := sha256.New()
	for _, name := range a.args {
		text, err := os.ReadFile(name)
		if err != nil {
			return err
		}
		fmt.Fprintf(sum, "%q %x\n", name, sha256.Sum256(text))
	}
	return os.WriteFile(a.output, fmt.Appendf(nil, "%x\n", sum.Sum(nil)), 0o666)
}
