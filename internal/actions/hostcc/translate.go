package hostcc

import (
	"fmt"
	"slices"
	"strings"

	"rules_rocm/internal/facts/compiler"
	"rules_rocm/internal/problem"
	"rules_rocm/internal/tables/clangopt"
)

// Clang is the compiler of HIP sources.
type Clang struct {
	Compiler
	// Major is its major version, and Triple its default target. Either is zero if unknown.
	Major  int
	Triple string
	// ResourceDir is its resource directory, with the built-in headers.
	ResourceDir string
	// DevicePass are the options that make it read a source as device code.
	DevicePass []string
	// DeviceLibrary is one of the bitcode files, or "". Code with another size of wchar_t cannot link it.
	DeviceLibrary string
}

// A translation holds the state of one call of Translate.
type translation struct {
	toolchain Toolchain
	probed    ProbeResult
	clang     Clang
	Options
	refusals, warnings []string
}

// Translate returns the options for clang, and warnings for the user. It fails if clang cannot honour an
// option that changes the program's meaning.
func Translate(toolchain Toolchain, clang Clang) (Options, []string, error) {
	probed, err := toolchain.Probe()
	if err != nil {
		return Options{}, nil, err
	}
	t := &translation{toolchain: toolchain, probed: probed, clang: clang}
	t.chooseTarget()
	for _, step := range []func() error{t.assignPasses, t.matchMangling, t.matchLayout, t.matchMacros} {
		if len(t.refusals) == 0 && err == nil {
			err = step()
		}
	}
	if len(t.refusals) > 0 {
		err = problem.New(fmt.Errorf("%s cannot compile HIP's host code as the C++ toolchain (%s) compiles C++:\n  %s", clang.Args[0], probed.Banner,
			strings.Join(t.refusals, "\n  ")),
			"take the option out of --copt, --cxxopt or the toolchain's features for HIP targets, or use a ROCm whose clang has it")
	}
	return t.Options, t.warnings, err
}

// chooseTarget adds --target if the toolchain's triple is not clang's. The vendor field changes no code, and is ignored.
func (t *translation) chooseTarget() {
	archAndEnvironment := func(triple string) [2]string {
		parts := strings.Split(triple, "-")
		return [2]string{parts[0], strings.Replace(parts[len(parts)-1], "linux", "gnu", 1)}
	}
	if archAndEnvironment(t.probed.Triple) != archAndEnvironment(t.clang.Triple) {
		t.Target = []string{"--target=" + t.probed.Triple}
		t.clang.Args = slices.Concat(t.clang.Args, t.Target)
	}
}

func (t *translation) passOptions(pass Pass) []string {
	if pass == Device {
		return t.clang.DevicePass
	}
	return []string{"-x", "c++"}
}

// probeOptions returns a pass's options without those that read or write a file of the real compile.
func (t *translation) probeOptions(pass Pass) []string {
	return append(wordsFor(pass, slices.DeleteFunc(slices.Clone(t.Ordered), func(option Option) bool {
		return option.Slot != "" || clangopt.Parse(option.Words).Has(unprobed)
	})), t.SearchFlags()...)
}

// insert adds options where a target's own can still override them.
func (t *translation) insert(options []Option) {
	i := slices.IndexFunc(t.Ordered, func(option Option) bool { return option.Slot != "" })
	if i < 0 {
		i = len(t.Ordered)
	}
	t.Ordered = slices.Insert(t.Ordered, i, options...)
}

// matchMangling makes clang name a template's functions as the toolchain does, so that each can call the other's.
func (t *translation) matchMangling() error {
	assemble := func(c Compiler, options []string) (string, error) {
		flags := compiler.ManglingProbeFlags
		assembly, _, err := c.run(compiler.ManglingProbe, append(options, flags[:len(flags)-1]...)...)
		if isRefusal(err) { // matchLayout reports a compiler that compiles nothing
			return "", nil
		}
		return assembly, err
	}
	wanted, err := assemble(t.toolchain.Compiler, t.toolchain.probeOptions())
	if err != nil {
		return err
	}
	flags, err := compiler.MatchMangling(wanted, t.clang.Major, func(flags []string) (string, error) {
		return assemble(t.clang.Compiler, append(t.probeOptions(Host), flags...))
	})
	if flags != nil {
		t.insert([]Option{{Words: flags}})
	}
	return err
}

// matchLayout adds the options that make clang lay types out as the toolchain does, and records what still differs.
func (t *translation) matchLayout() error {
	want, err := t.toolchain.measure(t.toolchain.probeOptions())
	if err != nil {
		return err
	}
	got, err := t.clang.measure(t.probeOptions(Host))
	if corrections := got.corrections(want); err == nil && corrections != nil {
		t.insert(corrections)
		got, err = t.clang.measure(t.probeOptions(Host))
	}
	if err == nil {
		t.refusals = got.differences(want)
	}
	return err
}

func (t *translation) macrosOf(pass Pass) (macros, error) {
	text, _, err := t.clang.run("", slices.Concat(t.probeOptions(pass), []string{"-w", "-E", "-dD"}, t.passOptions(pass))...)
	if err != nil {
		return nil, fmt.Errorf("%s fails in the %s pass with the C++ toolchain's options: %w", t.clang.Args[0], pass, err)
	}
	return parseMacros(text), nil
}

// matchMacros gives both passes the toolchain's ABI macros, and the device pass the host's CPU macros.
func (t *translation) matchMacros() error {
	inHost, err := t.macrosOf(Host)
	if err != nil {
		return err
	}
	t.insert(t.probed.macros.missingFrom(inHost, Both, abiMacros))
	inDevice, err := t.macrosOf(Device)
	if err == nil {
		t.insert(inHost.missingFrom(inDevice, Device, slices.Concat(abiMacros, hostPassMacros)))
	}
	return err
}
