package driver

import (
	"io/fs"
	"os"
	"path"
	"slices"
	"strings"

	"rules_rocm/rocm_config/internal/actions/hostcc"
)

// An EditorCommand is the command line with which clangd or clang-tidy should parse some sources.
type EditorCommand struct {
	// Args are the compiler and its options, without a source or an output.
	Args    []string
	Sources []string
	IsHIP   bool
	// Unsupported are the options of the C++ toolchain that clang is known not to take.
	Unsupported []string
}

// buildOnlyOptions are the prefixes of the options that only name outputs or serve layering_check.
var buildOnlyOptions = [...]string{
	"-o", "-MF", "-MT", "-MD", "-MMD", "-frandom-seed=", "-cuid=", "-fmodule-name=", "-fmodule-map-file=", "-fmodules-decluse", "-fmodules-strict-decluse",
}

// ForEditor converts the command line of a compile action: a step of the HIP rules, a
// call of the driver by a crosstool, or a call of any other compiler. The paths are those of the execution root.
func ForEditor(command []string, getenv Getenv) (EditorCommand, error) {
	if path.Base(command[0]) != Name {
		return newEditorCommand(command), nil
	}
	s, err := ReadSettings(path.Join(path.Dir(command[0]), SettingsName))
	if err != nil {
		return EditorCommand{}, err
	}
	st := parseStep(command[1:])
	if st.name == "" {
		cmd, err := Plan(&s, slices.DeleteFunc(st.args, isBuildOnly).words(), getenv)
		if err != nil {
			return EditorCommand{}, err
		}
		return newEditorCommand(cmd.Args), nil
	}

	host, err := readJSON[hostcc.Options](st.hostOptions)
	if err != nil {
		return EditorCommand{}, err
	}
	st.name, st.pass, host.Search = stepHost, hostcc.Host, host.SearchForEditor()
	cmd, err := st.planPass(&s, host, getenv)
	if err != nil {
		return EditorCommand{}, err
	}
	if st.header != "" {
		cmd.Args = append(cmd.Args, "-include", st.header)
	}
	if raised, isOld := raiseToCXX17(parseArguments(cmd.Args).lastDialect()); isOld { // unlike runCompiler, an editor cannot try twice
		cmd.Args = append(cmd.Args, raised)
	}
	result := newEditorCommand(cmd.Args)
	result.Unsupported = host.Unknown
	result.Sources, err = sourcesIn(st.args.operands()[0])
	return result, err
}

func isBuildOnly(a argument) bool {
	return a[0] == "-c" || slices.Contains(gccOnly[:], a[0]) || slices.Equal(a, argument{"-Xclang", "-fmodule-map-file-home-is-cwd"}) ||
		slices.ContainsFunc(buildOnlyOptions[:], func(prefix string) bool { return strings.HasPrefix(a[0], prefix) })
}

// newEditorCommand takes the last operand for the source. Any other is the value of an option that the driver does not know.
func newEditorCommand(command []string) EditorCommand {
	args := slices.DeleteFunc(parseArguments(command[1:]), isBuildOnly)
	result := EditorCommand{IsHIP: args.isHIP()}
	for i, a := range slices.Backward(args) {
		if a.isOperand() {
			result.Sources, args = []string{a[0]}, slices.Delete(args, i, i+1)
			break
		}
	}
	// An editor parses a source once. The host pass is the better choice, since it also parses the kernels' bodies.
	if result.Args = slices.Concat(command[:1], args.words()); result.IsHIP && !args.has("--cuda-host-only") {
		result.Args = append(result.Args, "--cuda-host-only")
	}
	return result
}

// sourcesIn returns a source, or the HIP sources in a directory of generated ones.
func sourcesIn(source string) ([]string, error) {
	if info, err := os.Stat(source); err != nil || !info.IsDir() {
		return []string{source}, nil
	}
	var sources []string
	err := fs.WalkDir(os.DirFS(source), ".", func(name string, entry fs.DirEntry, err error) error {
		if err == nil && !entry.IsDir() && slices.Contains(hipExtensions[:], path.Ext(name)) {
			sources = append(sources, path.Join(source, name))
		}
		return err
	})
	return sources, err
}
