package hip

import (
	"errors"
	"fmt"
	"os"
	"path"
	"slices"

	"github.com/spf13/pflag"

	"rules_rocm/internal/actions/hostcc"
	"rules_rocm/internal/actions/toolkit"
	"rules_rocm/internal/format/codeobject"
	"rules_rocm/internal/problem"
	"rules_rocm/internal/tables/gfx"
)

// compileAll compiles a source for the host and every GPU target by the plain call itself.
type compileAll struct {
	sourceRequest
	headerCheck
	isDeviceOnly bool
	gcovNotes    string
}

func (v *compileAll) declare(flags *pflag.FlagSet) {
	v.sourceRequest.declare(flags)
	v.headerCheck.declare(flags)
	flags.BoolVar(&v.isDeviceOnly, "device-only", false, "write the offload bundle alone")
	flags.StringVar(&v.gcovNotes, "gcov-notes", "", "the .gcno file of a coverage build")
}

func (v *compileAll) run(a *action) error {
	if err := v.load(a.args); err != nil {
		return err
	}
	if len(v.targetsWithOptions()) > 0 {
		return problem.New(fmt.Errorf("%s is compiled in one call of clang for all GPU targets, so it cannot have target_copts", v.given.label),
			"list the sources as files, and not as a directory; or make a library for each family, with only_targets and device_copts")
	}
	return v.withHeaders(a, func() error {
		units, err := v.units()
		if err != nil {
			return err
		}
		var read []string
		for _, u := range units {
			err := withScratch(a.output, func(scratch string) error {
				files, err := v.compileUnit(a, u, scratch)
				read = append(read, files...)
				return err
			})
			if err != nil {
				return err
			}
		}
		return errors.Join(ensureFile(v.gcovNotes), v.checkHeaders(v.Settings, v.given.label, []string{v.given.source}, read))
	})
}

// compileUnit returns the files that clang read. A wrapper script may swallow that list.
func (v *compileAll) compileUnit(a *action, u unit, scratch string) ([]string, error) {
	decided, err := v.decidePrelude(u, scratch)
	if err != nil {
		return nil, err
	}
	flags, err := writePrelude(decided.Prelude, scratch)
	if err != nil {
		return nil, err
	}
	call, err := v.plainCall(hostcc.Both, u.label, flags)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", u.label, err)
	}
	if v.isDeviceOnly {
		call = append(call, "--cuda-device-only")
	}
	output := outputOf(u.member, a.output)
	call = slices.Concat(call, toolkit.DependencyFlags("source", true), []string{"-c", u.source, "-o", output})
	if err := errors.Join(os.MkdirAll(path.Dir(output), 0o777), v.checkCall(call, scratch)); err != nil {
		return nil, fmt.Errorf("%s: %w", u.label, err)
	}
	result, err := runner{a, v.newPipeline(nil), scratch}.try(call)
	if err := (pass{Hint: standardHint(call), IsCUDA: v.isCUDA}).withHint(a, a.report(result, err)); err != nil {
		return nil, err
	}
	return withoutTemporaries(parseDepfile(result.Stdout), scratch), patch(output, codeobject.MarkBundleLarge)
}

// checkCall makes the checks of the verb plan, where one of them can fail.
func (v *compileAll) checkCall(call []string, scratch string) error {
	if len(v.deviceSanitizers()) == 0 && !slices.Contains(v.targetIDs, gfx.SPIRV) {
		return nil
	}
	jobs, _, err := askJobs(v.Settings, call, scratch) // the call itself reports a refusal
	err = errors.Join(err, v.checkPrograms(jobs))
	for _, j := range jobs {
		if err == nil && slices.Contains(j, "-fcuda-is-device") {
			err = v.checkSanitizers(j, "a GPU target", ". This clang may also need split = True")
		}
	}
	return err
}

// join links the objects of a directory's sources into one.
type join struct {
	withToolkit
	translationFile string
}

func (v *join) declare(flags *pflag.FlagSet) {
	v.withToolkit.declare(flags)
	flags.StringVar(&v.translationFile, "translation", "", "the output of translate")
}

func (v *join) run(a *action) error {
	host, err := readJSON[translation](v.translationFile)
	if err := errors.Join(err, v.load()); err != nil {
		return err
	}
	return joinObjects(a, v.Settings, host, a.args)
}

// joinObjects writes the action's output. There may be no objects, and the linker needs an input, so an empty assembly source is added.
func joinObjects(a *action, s *toolkit.Settings, host translation, objects []string) error {
	call := slices.Concat([]string{s.Clang, "-no-canonical-prefixes", "-fuse-ld=lld", "-r", "-nostdlib"}, host.Target, objects)
	return a.report(s.Command(append(call, "-Wa,--noexecstack", "-x", "assembler", os.DevNull, "-o", a.output)...).Run())
}
