package hip

import (
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"regexp"
	"slices"
	"strings"

	"github.com/spf13/pflag"

	"rules_rocm/internal/actions/crosstool"
	"rules_rocm/internal/actions/cuda"
	"rules_rocm/internal/actions/toolkit"
	"rules_rocm/internal/format/codeobject"
	"rules_rocm/internal/problem"
	"rules_rocm/internal/tables/clangopt"
)

// A linkedLibrary is one of the rdc libraries in a device link.
type linkedLibrary struct {
	Label string `json:"label"`
	// Options are all that its device code was compiled with.
	Options []string `json:"options"`
	IsCUDA  bool     `json:"cuda"`
}

var codeObjectConflict = regexp.MustCompile(`code_object_version': IDs have conflicting values`)

// A linkRequest is a device link of some libraries. The arguments after "--" are its inputs.
type linkRequest struct {
	request
	libraries []linkedLibrary
}

func (r *linkRequest) declare(flags *pflag.FlagSet) {
	r.request.declare(flags)
	flags.Func("library", "a linkedLibrary, as JSON. The options of a later one win", func(text string) error {
		r.libraries = append(r.libraries, linkedLibrary{})
		return json.Unmarshal([]byte(text), &r.libraries[len(r.libraries)-1])
	})
}

// linkOptions returns the options of every library that affect code generation, each only at its last place.
func (r *linkRequest) linkOptions() ([]string, error) {
	var all clangopt.List
	labelByWave64 := map[bool]string{}
	for _, library := range r.libraries {
		if library.IsCUDA {
			var err error
			if library.Options, _, err = cuda.Translate(library.Options); err != nil {
				return nil, err
			}
		}
		options := clangopt.Parse(library.Options)
		for i, option := range options {
			if option.Words[0] == clangopt.ForOnePass+"device" {
				options[i] = option.ForwardedOption()
			}
		}
		all = append(all, options.With(clangopt.DeviceLink)...)
		labelByWave64[options.Enabled("-mwavefrontsize64", "-mno-wavefrontsize64")] = library.Label
	}
	if len(labelByWave64) > 1 { // such code cannot call each other
		return nil, problem.New(fmt.Errorf("%s is compiled with -mwavefrontsize64, and %s is not. All rdc code of a program needs one wavefront size",
			labelByWave64[true], labelByWave64[false]),
			"give the option to both, or to neither")
	}
	var words []string
	for i, option := range all {
		if !slices.ContainsFunc(all[i+1:], func(later clangopt.Option) bool { return slices.Equal(later.Words, option.Words) }) {
			words = append(words, option.Words...)
		}
	}
	return append(words, r.appended.With(clangopt.DeviceLink).Words()...), nil
}

// emptyDevicePass returns the jobs that would compile an empty source for the one target. Those after the first
// generate code from bitcode, and so show how this clang turns the options into its linker's.
func (r *request) emptyDevicePass(a *action, options []string, scratch string) (runner, error) {
	target := r.targets[0].String()
	call := slices.Concat([]string{r.Clang, "-Qunused-arguments"}, r.InstallFlags(r.targets), r.Target, options, toolkit.TargetFlags([]string{target}))
	divided, err := r.divideCall(a, append(call, "-nogpuinc", "-nogpulib", "-x", "hip", "-c", os.DevNull, "-o", scratch+"/empty.o"), scratch)
	return runner{a, r.newPipeline(divided.devices[target]), scratch}, err
}

// link generates one GPU target's code from the relocatable bitcode of several sources.
type link struct {
	linkRequest
	isAssembly bool
}

func (v *link) declare(flags *pflag.FlagSet) {
	v.linkRequest.declare(flags)
	flags.BoolVar(&v.isAssembly, "assembly", false, "write assembly")
}

func (v *link) run(a *action) error {
	if err := v.load(nil); err != nil {
		return err
	}
	options, err := v.linkOptions()
	if err != nil {
		return err
	}
	return withScratch(a.output, func(scratch string) error {
		r, err := v.emptyDevicePass(a, options, scratch)
		if err != nil {
			return err
		}
		if len(r.Jobs) < 2 {
			return errUnknownJobs
		}
		r.Jobs = slices.Concat([]job{withInputs(r.Jobs[1], r.Jobs[0].output(), a.args)}, r.Jobs[2:])
		if v.isAssembly {
			return r.writeView("assembly", a.output)
		}
		if err := r.runJobs(r.Jobs); err != nil && codeObjectConflict.MatchString(a.diagnostics.String()) {
			return problem.New(errors.New("the parts of the device link were compiled for different versions of the code object"),
				"give all of them one -mcode-object-version. A prebuilt archive must have this toolkit's")
		} else if err != nil {
			return pass{IsCUDA: slices.ContainsFunc(v.libraries, func(l linkedLibrary) bool { return l.IsCUDA })}.withHint(a, err)
		}
		return r.deliver(a.output)
	})
}

// withInputs repeats the argument that names a job's one input, once for each of several.
func withInputs(j job, input string, inputs []string) job {
	i := slices.IndexFunc(j, func(word string) bool { return strings.Contains(word, input) })
	var repeated job
	for _, other := range inputs {
		repeated = append(repeated, strings.Replace(j[i], input, other, 1))
	}
	return slices.Concat(j[:i], repeated, j[i+1:])
}

// linkAll device-links objects that hold relocatable bitcode into one plain object, in one call of clang.
type linkAll struct{ linkRequest }

func (v *linkAll) run(a *action) error {
	if err := v.load(nil); err != nil {
		return err
	}
	options, err := v.linkOptions()
	if err != nil {
		return err
	}
	if v.compresses && v.Compresses() {
		options = append(options, "--offload-compress")
	}
	args := slices.Concat([]string{"--hip-link", "-fgpu-rdc", "-r", "-nostdlib"}, options, toolkit.TargetFlags(v.targetIDs), a.args)
	cmd, err := crosstool.Plan(v.Settings, clangopt.Parse(append(args, "-o", a.output)), toolkit.ProcessEnv)
	if err != nil {
		return err
	}
	if err := a.report(cmd.Run()); err != nil {
		return err
	}
	return patch(a.output, codeobject.MarkBundleLarge)
}

// checkPrebuilt refuses relocatable device code that no HIP rule compiled. The program would link
// without it, and its kernels would be missing when they are launched.
type checkPrebuilt struct{}

func (*checkPrebuilt) declare(*pflag.FlagSet) {}

func (*checkPrebuilt) run(a *action) error {
	for _, name := range a.args {
		units, err := toolkit.ScanFile(name)
		if errors.Is(err, codeobject.ErrNewerFormat) { // the linker reports any other damage
			return problem.New(fmt.Errorf("%s: %w, so it may hold relocatable device code that no link would see", name, err),
				"upgrade rules_rocm")
		}
		if slices.ContainsFunc(units, codeobject.Unit.IsRelocatable) {
			return problem.New(fmt.Errorf("%s holds relocatable device code (-fgpu-rdc), which no device link would see", name),
				"import it with hip_import and rdc = True")
		}
	}
	return os.WriteFile(a.output, nil, 0o666)
}
