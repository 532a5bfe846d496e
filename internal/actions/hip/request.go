package hip

import (
	"encoding/json"
	"errors"
	"fmt"
	"path"
	"slices"
	"strings"

	"github.com/spf13/pflag"

	"rules_rocm/internal/actions/cuda"
	"rules_rocm/internal/actions/hostcc"
	"rules_rocm/internal/actions/prelude"
	"rules_rocm/internal/actions/toolkit"
	"rules_rocm/internal/problem"
	"rules_rocm/internal/tables/clangopt"
	"rules_rocm/internal/tables/envvar"
	"rules_rocm/internal/tables/gfx"
)

// withToolkit is the part of a verb that needs the toolkit's settings.
type withToolkit struct {
	settingsFile string
	*toolkit.Settings
}

func (t *withToolkit) declare(flags *pflag.FlagSet) {
	flags.StringVar(&t.settingsFile, "settings", "", "the toolkit's settings")
}

func (t *withToolkit) load() (err error) {
	t.Settings, err = toolkit.ReadSettings(t.settingsFile)
	return err
}

// loadForDeviceCode is load for a verb that cannot work in an install that compiles no device code.
func (t *withToolkit) loadForDeviceCode() error {
	if err := t.load(); err != nil || t.DeviceCompileError == "" {
		return err
	}
	return errors.New(t.DeviceCompileError)
}

// withHeaders calls run where clang's preprocessor finds the action's inputs and ROCm's headers, and nothing else.
func (t *withToolkit) withHeaders(a *action, run func() error) error {
	return a.inSandbox([]string{path.Dir(a.output), t.Repository}, func() error {
		if err := t.HeaderView.Restore(); err != nil {
			return err
		}
		return run()
	})
}

// A request is how a rule wants its sources compiled. The arguments after "--" are its macros and include directories.
type request struct {
	withToolkit
	translationFile                      string
	targetIDs                            []string
	copts, hostCopts, deviceCopts        []string
	optimises, isRDC, compresses, isCUDA bool
	// targetCopts has the further device options of some GPU targets.
	targetCopts map[string][]string
	// header is the rule's precompiled_header.
	header      string
	isForEditor bool

	translation
	targets        []gfx.Target
	args, appended clangopt.List
}

func (r *request) declare(flags *pflag.FlagSet) {
	r.withToolkit.declare(flags)
	flags.StringVar(&r.translationFile, "translation", "", "the output of translate")
	flags.StringArrayVar(&r.targetIDs, "target", nil, "a GPU target")
	flags.StringArrayVar(&r.copts, "copt", nil, "an option for host and device code")
	flags.StringArrayVar(&r.hostCopts, "host-copt", nil, "an option for host code")
	flags.StringArrayVar(&r.deviceCopts, "device-copt", nil, "an option for device code")
	flags.BoolVar(&r.optimises, "optimise", false, "optimise device code by default, as hipcc does")
	flags.BoolVar(&r.isRDC, "rdc", false, "make relocatable device code")
	flags.BoolVar(&r.compresses, "compress", false, "compress the offload bundle")
	flags.BoolVar(&r.isCUDA, "cuda", false, "the sources are CUDA, and the options may be nvcc's")
	flags.Func("target-copts", "a JSON object that maps GPU targets to their options", func(text string) error { return json.Unmarshal([]byte(text), &r.targetCopts) })
	flags.StringVar(&r.header, "header", "", "a header to include before each source")
}

// load reads the request's files, and refuses options that the rules cannot honour.
func (r *request) load(args []string) (err error) {
	if err := r.loadForDeviceCode(); err != nil {
		return err
	}
	if r.translation, err = readJSON[translation](r.translationFile); err != nil {
		return err
	}
	if r.appended, err = r.AppendedToCompile(toolkit.ProcessEnv); err != nil {
		return err
	}
	r.args = clangopt.Parse(args)
	if r.isCUDA {
		if err := r.translateFromNVCC(); err != nil {
			return err
		}
	}
	if err := r.checkOptions(); err != nil {
		return err
	}
	r.targets, _, err = r.ChooseTargets(clangopt.Parse(toolkit.TargetFlags(r.targetIDs)), toolkit.ProcessEnv(envvar.ActionTargets))
	return err
}

// ruleOptions returns the options of all passes that come from the user, and not from the C++ toolchain.
func (r *request) ruleOptions() clangopt.List {
	return slices.Concat(r.args, clangopt.Parse(r.copts), clangopt.Parse(r.hostCopts), clangopt.Parse(r.deviceCopts), r.appended)
}

// forTarget returns the request for the device code of one GPU target, with that target's own options.
func (r *request) forTarget(target gfx.Target) *request {
	one := *r
	one.targets, one.deviceCopts = []gfx.Target{target}, slices.Concat(r.deviceCopts, r.targetCopts[target.String()])
	if slices.ContainsFunc(r.targets, gfx.Target.IsGeneric) { // as in the call for all targets
		one.deviceCopts = slices.Insert(one.deviceCopts, 0, fmt.Sprint("-mcode-object-version=", gfx.GenericCodeObject))
	}
	return &one
}

// targetsWithOptions returns the GPU targets that need a call of their own.
func (r *request) targetsWithOptions() []gfx.Target {
	return slices.DeleteFunc(slices.Clone(r.targets), func(t gfx.Target) bool { return len(r.targetCopts[t.String()]) == 0 })
}

// A unit is one source.
type unit struct {
	// label names it in messages and in its -cuid.
	label  string
	source string
	// object is the output of the plain call. Clang derives the names of side files, such as gcov's notes, from it.
	object string
	// member is its path in a directory of generated sources, or "".
	member string
}

// reproducibleMacros keep the time of the build out of its results.
var reproducibleMacros = []string{`-D__DATE__="redacted"`, `-D__TIME__="redacted"`, `-D__TIMESTAMP__="redacted"`}

// Clang does not report an unused option between these two.
const startQuiet, endQuiet = "--start-no-unused-arguments", "--end-no-unused-arguments"

// plainCall returns the one call of clang that compiles a source, without the source and the output.
//
// With side Both it has all of the rule's options. Clang ignores or refuses some options behind -Xarch_device and
// -Xarch_host, so the other sides give that side's options to the whole call, and leave out the other side's.
func (r *request) plainCall(side hostcc.Pass, label string, preludeFlags []string) ([]string, error) {
	line := slices.Concat(r.InstallFlags(r.targets), r.Target, toolkit.TargetFlags(gfx.Strings(r.targets)), reproducibleMacros)
	line = append(line, "-x", "hip", "-fPIC")
	if r.ClangIsAtLeast(toolkit.FirstCUID) { // clang would write the sandbox's path into debug information
		line = append(line, "-ffile-compilation-dir=.", toolkit.CUIDFlag(label))
	}
	if r.optimises {
		line = append(line, clangopt.ForOnePass+"device", "-O3")
	}
	if r.isRDC {
		line = append(line, "-fgpu-rdc")
	}
	if r.compresses && r.Compresses() {
		line = append(line, "--offload-compress")
	}

	// Clang reports an unused option only if the user gave it.
	start, end := startQuiet, endQuiet
	if !r.ClangIsAtLeast(toolkit.FirstNoUnused) {
		start, end = "-Qunused-arguments", "-Qunused-arguments"
	}
	own := slices.Concat([]hostcc.Option{{Words: []string{end}}}, r.ownOptions(side), []hostcc.Option{{Words: []string{start}}})
	for _, option := range r.Fill(r.assign(r.args, hostcc.Both), own) {
		words, err := r.wordsOf(option)
		if err != nil {
			return nil, err
		}
		line = append(line, words...)
	}
	line = append(r.WithOwnHeadersLast(clangopt.Parse(line)), preludeFlags...)
	switch {
	case r.choosesSystemDirs():
	case r.isForEditor:
		line = append(line, r.SearchFlagsForEditor()...)
	default:
		line = append(line, r.SearchFlags()...)
	}
	line = slices.Concat([]string{r.Clang, start}, line, []string{"-Wno-builtin-macro-redefined", end}, r.appended.Words())
	if r.isCUDA {
		line = append(line, "-include", cuda.LanguageHeader)
	}
	if r.header != "" {
		line = append(line, "-include", r.header)
	}
	return line, nil
}

// choosesSystemDirs reports whether the rule's own options make clang search other directories than the C++ toolchain's.
func (r *request) choosesSystemDirs() bool {
	options := append(clangopt.Parse(r.copts), r.appended...)
	return options.Has(clangopt.ChoosesLibrary) || options.Last("-stdlib") != ""
}

// ownOptions returns the rule's copts for one side of plainCall.
func (r *request) ownOptions(side hostcc.Pass) []hostcc.Option {
	both, host, device := clangopt.Parse(r.copts), clangopt.Parse(r.hostCopts), clangopt.Parse(r.deviceCopts)
	switch side {
	case hostcc.Host:
		options := r.assign(both, hostcc.Both)
		for _, option := range host {
			pass := hostcc.Both
			if option.Has(clangopt.EssentialForHost | clangopt.HostTuning | clangopt.Instrumentation) { // device code may refuse these
				pass = hostcc.Host
			}
			options = append(options, r.assign(clangopt.List{option}, pass)...)
		}
		// The call has a device pass too, whose result is not used. It must still compile.
		return append(options, r.assign(device.With(clangopt.Macro|clangopt.SearchDir), hostcc.Device)...)
	case hostcc.Device:
		return r.assign(slices.Concat(both, device), hostcc.Both)
	case hostcc.Both:
	}
	return slices.Concat(r.assign(both, hostcc.Both), r.assign(host, hostcc.Host), r.assign(device, hostcc.Device))
}

// assign marks a rule's options as meant for one pass or both, and drops those that clang must not get.
func (r *request) assign(options clangopt.List, pass hostcc.Pass) []hostcc.Option {
	var assigned []hostcc.Option
	for _, option := range options.Without(clangopt.Ours | clangopt.GCCOnly | clangopt.NoPlainObject) {
		switch {
		case option.IsCStandard() || option.Has(clangopt.Bundling) && !r.Compresses():
		case option.Has(clangopt.Hardening):
			assigned = append(assigned, hostcc.Option{Words: option.Words, Pass: hostcc.Host})
		default:
			assigned = append(assigned, hostcc.Option{Words: option.Words, Pass: pass})
		}
	}
	return assigned
}

// joinedSince has the first clang in which these options can be joined to their value by "=".
var joinedSince = map[string]int{"-Xclang": 16, "-mllvm": 17}

// wordsOf spells an option for the plain call. One for a single pass needs -Xarch_host or -Xarch_device, which take one word.
func (r *request) wordsOf(option hostcc.Option) ([]string, error) {
	if option.Pass == hostcc.Both {
		return option.Words, nil
	}
	parsed := clangopt.One(option.Words...)
	word, isOneWord := parsed.AsOneWord()
	if since, isKnown := joinedSince[parsed.Name]; isKnown && r.ClangIsAtLeast(since) {
		word, isOneWord = parsed.Name+"="+parsed.Value, true
	}
	switch {
	case isOneWord:
		return []string{clangopt.ForOnePass + string(option.Pass), word}, nil
	case parsed.Has(clangopt.DeviceLink): // LLVM accepts these in both passes
		return option.Words, nil
	}
	return nil, problem.New(fmt.Errorf("this clang cannot give %q to the %s pass alone when it compiles all targets in one call",
		strings.Join(option.Words, " "), option.Pass),
		"move it to copts, or leave split at True")
}

// sides returns the sides of plainCall that together give each pass its options.
func (r *request) sides() []hostcc.Pass {
	if len(r.hostCopts)+len(r.deviceCopts) == 0 {
		return []hostcc.Pass{hostcc.Both}
	}
	return []hostcc.Pass{hostcc.Host, hostcc.Device}
}

// search returns the include directories of all passes.
func (r *request) search() prelude.Search {
	var options clangopt.List
	for _, option := range r.Ordered {
		options = append(options, clangopt.Parse(option.Words)...)
	}
	return prelude.NewSearch(clangopt.Parse(r.WithOwnHeadersLast(append(options, r.ruleOptions()...))), r.SystemDirs)
}

// standardHint returns what to add to a compile's errors if its C++ standard may be their cause, or "".
func standardHint(call []string) string {
	standard := clangopt.Parse(call[1:]).Last("-std")
	family, year, _ := strings.Cut(standard, "++")
	if !slices.Contains([]string{"98", "03", "0x", "11", "1y", "14"}, year) {
		return ""
	}
	return fmt.Sprintf("note: this source is compiled with -std=%s, as the C++ around it is. ROCm's libraries need C++17.\n%s\n",
		standard, problem.FixLine("if the errors above come from that, add --cxxopt=-std="+family+"++17"))
}
