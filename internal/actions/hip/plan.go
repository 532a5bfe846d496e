package hip

import (
	"errors"
	"fmt"
	"maps"
	"os/exec"
	"path"
	"slices"
	"strings"

	"github.com/spf13/pflag"

	"rules_rocm/internal/actions/hostcc"
	"rules_rocm/internal/actions/prelude"
	"rules_rocm/internal/problem"
	"rules_rocm/internal/tables/gfx"
)

// plan decides all that the passes of a source share, and writes each pass's jobs. The output is the host's.
// A pass's file stays the same when a GPU target is added, so Bazel then skips that pass.
type plan struct {
	sourceRequest
	headerCheck
	// devicePlans has the output for each --target.
	devicePlans  []string
	decisionFile string
}

func (v *plan) declare(flags *pflag.FlagSet) {
	v.sourceRequest.declare(flags)
	v.headerCheck.declare(flags)
	flags.StringArrayVar(&v.devicePlans, "device-plan", nil, "the output for the --target at the same position")
	flags.StringVar(&v.decisionFile, "decision", "", "the output of decide-header")
}

func (v *plan) run(a *action) error {
	if err := v.load(a.args); err != nil {
		return err
	}
	return v.withHeaders(a, func() error {
		return withScratch(a.output, func(scratch string) error { return v.planUnits(a, scratch) })
	})
}

func (v *plan) planUnits(a *action, scratch string) error {
	units, unitsErr := v.units()
	ofHeader, err := readJSON[prelude.Decision](v.decisionFile)
	if err := errors.Join(unitsErr, err); err != nil {
		return err
	}
	var hostPasses []pass
	var read []string
	devicePasses := map[string][]pass{}
	for _, u := range units {
		decided := ofHeader
		if !decided.IsFinal {
			if decided, err = v.decidePrelude(u, scratch); err != nil {
				return err
			}
		}
		read = append(read, decided.Read...)
		host, devices, err := v.passes(a, u, decided.Prelude, scratch)
		if err != nil {
			return err
		}
		for _, target := range v.targetsWithOptions() {
			_, own, err := v.forTarget(target).passes(a, u, decided.Prelude, scratch)
			if err != nil {
				return err
			}
			maps.Copy(devices, own)
		}
		hostPasses = append(hostPasses, host)
		for target, device := range devices {
			devicePasses[target] = append(devicePasses[target], device)
		}
	}
	for i, file := range v.devicePlans {
		if err := writeJSON(file, devicePasses[v.targetIDs[i]]); err != nil {
			return err
		}
	}
	if ofHeader.IsFinal && slices.Equal(units, []unit{v.given}) { // of a directory, it has read the names
		err = v.listAllUnused(v.given.source)
	} else {
		err = v.listUnused(read)
	}
	return errors.Join(err, writeJSON(a.output, hostPasses))
}

// passes asks clang for the jobs of the plain call, reports what its driver says of the options, and divides the jobs.
func (r *request) passes(a *action, u unit, decided prelude.Prelude, scratch string) (host pass, devices map[string]pass, err error) {
	devices = map[string]pass{}
	preludePath := path.Join(scratch, path.Base(preludeFile))
	for _, side := range r.sides() {
		call, err := r.plainCall(side, u.label, preludeFlags(decided, preludePath))
		if err != nil {
			return pass{}, nil, err
		}
		divided, err := r.divideCall(a, append(call, "-c", u.source, "-o", u.object), scratch)
		if err != nil {
			return pass{}, nil, err
		}
		newPass := func(jobs []job) pass {
			jobs[0] = jobs[0].replace(preludePath, preludeFile)
			return pass{pipeline: r.newPipeline(jobs), Label: u.label, Member: u.member, Prelude: decided.Text, Hint: standardHint(call), IsCUDA: r.isCUDA}
		}
		if side != hostcc.Device {
			host = newPass(divided.host)
		}
		for target, jobs := range divided.devices {
			if side == hostcc.Host {
				break
			}
			if err := r.checkSanitizers(jobs[0], target, ""); err != nil {
				return pass{}, nil, fmt.Errorf("%s: %w", u.label, err)
			}
			devices[target] = newPass(jobs)
		}
	}
	return host, devices, nil
}

func (r *request) divideCall(a *action, call []string, scratch string) (division, error) {
	if r.newPipeline(nil).Verbose {
		fmt.Fprintln(a.messages, r.Command(call...))
	}
	jobs, result, err := askJobs(r.Settings, call, scratch)
	if strings.Contains(a.diagnostics.String(), result.Stderr) { // the other side has said the same
		result.Stderr = ""
	}
	if err := a.report(result, err); err != nil {
		return division{}, err
	}
	if err := r.checkPrograms(jobs); err != nil {
		return division{}, err
	}
	return divide(jobs, gfx.Strings(r.targets))
}

// checkPrograms fails if clang found no SPIR-V translator. It then names the program without a directory.
func (r *request) checkPrograms(jobs []job) error {
	for _, j := range jobs {
		if _, err := exec.LookPath(j[0]); err != nil && strings.Contains(j[0], "llvm-spirv") {
			return problem.New(fmt.Errorf("%s finds no %s, which it needs for the target %s", r.Clang, j[0], gfx.SPIRV), r.HowToAddSPIRV)
		}
	}
	return nil
}
