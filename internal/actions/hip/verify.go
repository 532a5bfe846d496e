package hip

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"io"
	"maps"
	"os"
	"slices"
	"strings"

	"github.com/spf13/pflag"

	"rules_rocm/internal/actions/hostcc"
	"rules_rocm/internal/actions/prelude"
	"rules_rocm/internal/actions/process"
	compare "rules_rocm/internal/actions/verify"
	"rules_rocm/internal/format/codeobject"
	"rules_rocm/internal/problem"
	"rules_rocm/internal/tables/clangopt"
	"rules_rocm/internal/tables/gfx"
)

// verify compiles a source by the plain call, and fails if the passes' results differ from that. The output is the plain
// call's object. It uses the plans only after a difference, to find the shortcut behind it.
type verify struct {
	sourceRequest
	// object is the host object, or "" if the rule builds none. It holds the bundle unless the code is relocatable.
	object, hostPlan         string
	deviceCode, devicePlans  []string
	logs                     []string
	hasPlaceholder, isStaged bool
}

func (v *verify) declare(flags *pflag.FlagSet) {
	v.sourceRequest.declare(flags)
	flags.StringVar(&v.object, "object", "", "the host object that the rule built")
	flags.StringVar(&v.hostPlan, "host-plan", "", "the host's pass, from plan")
	flags.StringArrayVar(&v.deviceCode, "device-code", nil, "what the rule built for the --target at the same position")
	flags.StringArrayVar(&v.devicePlans, "device-plan", nil, "the pass of the --target at the same position")
	flags.StringArrayVar(&v.logs, "compared-log", nil, "the --log of one of the source's actions")
	flags.BoolVar(&v.hasPlaceholder, "placeholder", false, "the host code was compiled beside the device code")
	flags.BoolVar(&v.isStaged, "staged", false, "the passes had two stages")
}

// plainResult is what the plain calls gave.
type plainResult struct {
	object      []byte
	deviceCode  map[string][]byte
	diagnostics string
}

func (v *verify) run(a *action) error {
	if err := v.load(a.args); err != nil {
		return err
	}
	return withScratch(a.output, func(scratch string) error {
		plain, err := v.compilePlainly(a, scratch)
		if err != nil {
			return err
		}
		return errors.Join(v.compareDeviceCode(plain, scratch), v.compareHostCode(plain, scratch), v.compareDiagnostics(plain))
	})
}

// compilePlainly makes the plain call. Options for one side, or for one GPU target, each need a call of their own.
func (v *verify) compilePlainly(a *action, scratch string) (plainResult, error) {
	plain := plainResult{deviceCode: map[string][]byte{}}
	call := func(r *request, side hostcc.Pass) error {
		result, err := v.callClang(a, r, side, scratch)
		if result.Refused {
			err = fmt.Errorf("%s builds with the rules' shortcuts, and one plain call of clang refuses it:\n%s%s",
				v.given.label, result.Stderr, turnOff("--features=-hip_precompile --features=-hip_staged_compile"))
		}
		if err != nil {
			return err
		}
		object, err := os.ReadFile(v.given.object)
		if plain.diagnostics += result.Stderr; side != hostcc.Device {
			plain.object = object
		}
		if err != nil || side == hostcc.Host {
			return err
		}
		code, err := codeobject.CodeByTarget(object)
		maps.Copy(plain.deviceCode, code)
		return err
	}
	others := v.request
	others.targets = slices.DeleteFunc(slices.Clone(v.targets), func(t gfx.Target) bool { return slices.Contains(v.targetsWithOptions(), t) })
	sides := v.sides()
	if len(others.targets) == 0 {
		others, sides = *v.forTarget(v.targets[0]), []hostcc.Pass{hostcc.Host}
	}
	var err error
	for _, side := range sides {
		err = cmp.Or(err, call(&others, side))
	}
	for _, target := range v.targetsWithOptions() {
		err = cmp.Or(err, call(v.forTarget(target), hostcc.Device))
	}
	return plain, err
}

// callClang compiles a source that includes hip_runtime.h as hipcc does, with nothing included first. Only a source
// that needs the rules to include it gets their prelude.
func (v *verify) callClang(a *action, r *request, side hostcc.Pass, scratch string) (process.Result, error) {
	call := func(flags []string) (process.Result, error) {
		line, err := r.plainCall(side, v.given.label, flags)
		if err != nil {
			return process.Result{}, err
		}
		return runner{a, v.newPipeline(nil), scratch}.try(append(line, "-c", v.given.source, "-o", v.given.object))
	}
	texts, err := v.preprocess(hostcc.Host, v.given, scratch)
	if err != nil {
		return process.Result{}, err
	}
	if strings.Contains(texts[0], prelude.RuntimeHeader+`" 1`) || v.ruleOptions().Has(clangopt.NoRuntimeHeader) {
		if result, err := call(nil); !result.Refused { // otherwise it may use the header before including it
			return result, err
		}
	}
	decided, err := v.decidePrelude(v.given, scratch)
	if err != nil {
		return process.Result{}, err
	}
	flags, err := writePrelude(decided.Prelude, scratch)
	if err != nil {
		return process.Result{}, err
	}
	return call(flags)
}

func turnOff(setting string) string {
	return problem.FixLine("turn the shortcut off with " + setting + ", and please report this as a bug of rules_rocm")
}

func (v *verify) compareDeviceCode(plain plainResult, scratch string) error {
	var bundled map[string][]byte
	if v.object != "" && !v.isRDC {
		object, err := os.ReadFile(v.object)
		if err == nil {
			bundled, err = codeobject.CodeByTarget(object)
		}
		if err != nil {
			return err
		}
		if len(plain.deviceCode) == 0 && len(bundled) == 0 {
			return nil // clang embeds no bundle for a source without kernels and device variables
		}
	}
	for i, target := range v.targetIDs {
		want, isEmbedded := plain.deviceCode[target]
		got, err := os.ReadFile(v.deviceCode[i])
		if err != nil {
			return err
		}
		var fix string
		isPlain := func(code []byte) bool {
			return bytes.Equal(code, want) || v.isRDC && generateTheSame(v.devicePlans[i], code, want, scratch)
		}
		switch {
		case !isEmbedded && bundled == nil:
			continue
		case !isPlain(got):
			fix, err = v.blame(v.devicePlans[i], scratch, isPlain)
		case bundled != nil && !bytes.Equal(bundled[target], want):
			fix = turnOff("--features=-hip_parallel_host")
		default:
			continue
		}
		return errors.Join(fmt.Errorf("%s: the device code for %s differs from that of one plain call of clang\n%s", v.given.label, target, fix), err)
	}
	return nil
}

// generateTheSame compares relocatable bitcode by the code that it gives. Two stages leave names on its values, and other !srcloc nodes.
func generateTheSame(planFile string, a, b []byte, scratch string) bool {
	passes, err := readJSON[[]pass](planFile)
	if err != nil {
		return false
	}
	r := runner{&action{messages: io.Discard}, secondStage(passes[0].pipeline), scratch}
	generate := func(bitcode []byte) []byte {
		const object = scratchMark + "/generated.o"
		cc1 := r.Jobs[0].generatingCode(object, "-disable-llvm-passes")
		if os.WriteFile(r.path(inputFile), bitcode, 0o666) != nil || r.runJobs([]job{cc1}) != nil {
			return nil
		}
		code, _ := os.ReadFile(r.path(object)) // nil differs from all code
		return code
	}
	code := generate(a)
	return code != nil && bytes.Equal(code, generate(b))
}

func (v *verify) compareHostCode(plain plainResult, scratch string) error {
	if v.object == "" {
		return nil
	}
	object, err := os.ReadFile(v.object)
	if err != nil {
		return err
	}
	part, err := compare.HostDifference(object, plain.object)
	if part == "" {
		return err
	}
	fix, err := v.blame(v.hostPlan, scratch, func(object []byte) bool {
		part, err := compare.HostDifference(object, plain.object)
		return part == "" && err == nil
	})
	return errors.Join(fmt.Errorf("%s: the host code differs from that of one plain call of clang, in the %s\n%s", v.given.label, part, fix), err)
}

func (v *verify) compareDiagnostics(plain plainResult) error {
	var ours []byte
	for _, log := range v.logs {
		text, err := os.ReadFile(log)
		if err != nil {
			return err
		}
		ours = append(ours, text...)
	}
	extra, missing := compare.DiagnosticDifference(string(ours), plain.diagnostics)
	// A rule that builds no host code misses the host's diagnostics. With two plain calls, each has a pass that the rule lacks.
	if v.object == "" || len(v.sides()) > 1 || len(v.targetsWithOptions()) > 0 {
		missing = ""
	}
	fix := turnOff("--features=-hip_precompile, or else --features=-hip_staged_compile")
	switch {
	case missing != "":
		return fmt.Errorf("%s: one plain call of clang prints this, and the build did not:\n  %s\n%s", v.given.label, missing, fix)
	case extra != "":
		return fmt.Errorf("%s: the build printed this, and one plain call of clang does not:\n  %s\n%s", v.given.label, extra, fix)
	}
	return nil
}

// blame runs a pass with one shortcut more each time, and returns the fix for the first with which its result is not the plain one.
func (v *verify) blame(planFile, scratch string, isPlain func(result []byte) bool) (string, error) {
	passes, err := readJSON[[]pass](planFile)
	if err != nil {
		return "", err
	}
	r, err := newRunner(&action{messages: io.Discard}, passes[0], "", scratch)
	if err != nil {
		return "", err
	}
	givesPlain := func(jobs []job) bool {
		output := scratch + "/result"
		if r.runJobs(jobs) != nil || r.deliver(output) != nil {
			return false
		}
		result, err := os.ReadFile(output)
		return err == nil && isPlain(result)
	}
	isStaged := v.isStaged && allowsTwoStages(r.Jobs[0], nil)
	switch isHost := planFile == v.hostPlan; {
	case !givesPlain(r.Jobs):
		fix := turnOff("split = False")
		if isHost && v.hasPlaceholder {
			fix = turnOff("--features=-hip_parallel_host, or else split = False")
		}
		return fix + ".\n       If the source tests a macro of hip_runtime.h before including it, add --no-hip-runtime-include to copts", nil
	case !isStaged:
		return turnOff("--features=-hip_worker --features=-hip_header_digest"), nil
	case !givesPlain(slices.Concat([]job{firstStage(r.Jobs[0])}, secondStage(r.pipeline).Jobs)):
		return turnOff("--features=-hip_staged_compile"), nil
	}
	return turnOff("--features=-hip_precompile"), nil
}
