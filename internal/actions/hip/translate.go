package hip

import (
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"slices"
	"strings"

	"github.com/spf13/pflag"

	"rules_rocm/internal/actions/hostcc"
	"rules_rocm/internal/tables/clangopt"
)

// withHostToolchain is the part of a verb whose arguments after "--" are the C++ toolchain's for a source.
type withHostToolchain struct {
	withToolkit
	hostCompiler string
	hostEnv      []string
}

func (t *withHostToolchain) declare(flags *pflag.FlagSet) {
	t.withToolkit.declare(flags)
	flags.StringVar(&t.hostCompiler, "host-compiler", "", "the C++ toolchain's compiler")
	flags.StringArrayVar(&t.hostEnv, "host-env", nil, "a variable of that compiler, as NAME=VALUE")
}

func (t *withHostToolchain) hostToolchain(a *action) hostcc.Toolchain {
	cmd := t.Command(t.hostCompiler)
	cmd.Env, cmd.Unset = append(cmd.Env, t.hostEnv...), nil
	return hostcc.Toolchain{Compiler: hostcc.Compiler{Command: cmd}, Arguments: clangopt.Parse(a.args)}
}

// A translation is what the compiles of one configuration need to know of both compilers.
type translation struct {
	hostcc.Options
	// WrapsCC1 is set if clang is a script that passes on cc1's arguments too. The jobs then go through it, as the plain call would.
	WrapsCC1 bool `json:"wraps_cc1,omitempty"`
}

// translate probes both compilers, and translates the C++ toolchain's options for clang.
type translate struct {
	withHostToolchain
	builtins string
}

func (v *translate) declare(flags *pflag.FlagSet) {
	v.withHostToolchain.declare(flags)
	flags.StringVar(&v.builtins, "builtins", "", "an output for a copy of compiler-rt's archive of builtins")
}

func (v *translate) run(a *action) error {
	if err := v.loadForDeviceCode(); err != nil {
		return err
	}
	resourceDir, err := v.Command(v.Clang, "-no-canonical-prefixes", "-print-resource-dir").Output()
	if err != nil {
		return err
	}
	library := v.Bitcode + "/ocml.bc"
	if _, err := os.Stat(library); err != nil { // ROCm before 3.9 names it otherwise
		library = ""
	}
	options, warnings, err := hostcc.Translate(v.hostToolchain(a), hostcc.Clang{
		Compiler:      hostcc.Compiler{Command: v.Command(v.Clang, "-no-canonical-prefixes")},
		Major:         v.ClangMajor,
		ResourceDir:   strings.TrimSpace(resourceDir),
		DeviceLibrary: library,
		Triple:        v.ClangTriple,
		DevicePass: []string{
			"--rocm-path=" + v.HIPPrefix, "--cuda-device-only", "--no-gpu-bundle-output", "-nogpuinc", "-nogpulib", "--offload-arch=" + probeTarget, "-x", "hip",
		},
	})
	for _, warning := range warnings {
		fmt.Fprintln(a.messages, "warning:", warning)
	}
	if err != nil {
		return err
	}
	wrapsCC1, err := v.wrapsCC1()
	if err := errors.Join(err, v.copyBuiltins(options.Target)); err != nil {
		return err
	}
	return writeJSON(a.output, translation{options, wrapsCC1})
}

func (v *translate) wrapsCC1() (bool, error) {
	file, err := os.Open(v.Clang)
	if err != nil {
		return false, err
	}
	defer func() { _ = file.Close() }()
	var magic [2]byte
	if _, err := file.Read(magic[:]); err != nil || string(magic[:]) != "#!" {
		return false, err
	}
	result, err := v.Command(v.Clang, "-cc1", "-fsyntax-only", "-x", "c", os.DevNull).Run()
	return !result.Refused, err
}

// copyBuiltins copies compiler-rt's helpers, which clang's code calls for _Float16 and __bf16, and
// which an older libgcc lacks. If clang has none for the target, the archive is empty.
func (v *translate) copyBuiltins(target []string) error {
	if v.builtins == "" {
		return nil
	}
	name, err := v.Command(slices.Concat([]string{v.Clang, "-no-canonical-prefixes", "--rtlib=compiler-rt", "-print-libgcc-file-name"}, target)...).Output()
	if err != nil {
		return err
	}
	archive, err := os.ReadFile(strings.TrimSpace(name))
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return err
	}
	return os.WriteFile(v.builtins, []byte(cmp.Or(string(archive), "!<arch>\n")), 0o666)
}
