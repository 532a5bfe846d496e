package editor

import (
	"path"
	"slices"

	"rules_rocm/internal/actions/crosstool"
	"rules_rocm/internal/actions/hip"
	"rules_rocm/internal/actions/toolkit"
	"rules_rocm/internal/tables/clangopt"
)

// A command is the command line with which clangd or clang-tidy should parse some sources.
type command struct {
	// Args are the compiler and its options, without a source or an output.
	Args    []string
	Sources []string
	IsHIP   bool
	// Unsupported are the options of the C++ toolchain that clang is known not to take.
	Unsupported []string
}

// parseCommand converts the command line of a compile action: one of the HIP rules, a call of the crosstool's
// driver, or a call of any other compiler. The paths are those of the execution root.
func parseCommand(argv []string) (command, error) {
	switch path.Base(argv[0]) {
	case hip.Name:
		call, err := hip.ForEditor(argv[1:])
		if err != nil {
			return command{}, err
		}
		c := newCommand(call.Args)
		c.Sources, c.Unsupported = call.Sources, call.Unsupported
		return c, nil
	case crosstool.Name:
		settings, err := toolkit.ReadSettings(path.Join(path.Dir(argv[0]), toolkit.SettingsName))
		if err != nil {
			return command{}, err
		}
		options := clangopt.Parse(argv[1:]).Without(clangopt.BuildOnly)
		planned, err := crosstool.Plan(settings, append(options, clangopt.One("-c")), toolkit.ProcessEnv)
		if err != nil {
			return command{}, err
		}
		argv = planned.Args
	}
	return newCommand(argv), nil
}

// newCommand takes the last operand for the source. Any other is the value of an option that the table does not know.
func newCommand(argv []string) command {
	options := slices.DeleteFunc(clangopt.Parse(argv[1:]), func(option clangopt.Option) bool {
		return option.ForwardedOption().Has(clangopt.BuildOnly | clangopt.GCCOnly)
	})
	c := command{IsHIP: crosstool.IsHIP(options)}
	for i, option := range slices.Backward(options) {
		if option.IsOperand() {
			c.Sources, options = []string{option.Value}, slices.Delete(options, i, i+1)
			break
		}
	}
	c.Args = slices.Concat(argv[:1], options.Words())
	if c.IsHIP { // An editor parses a source once. The host pass is the better choice, since it also parses the kernels' bodies.
		c.Args = append(c.Args, "--cuda-host-only")
	}
	return c
}
