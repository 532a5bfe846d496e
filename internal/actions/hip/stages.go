package hip

import (
	"errors"
	"os"
	"regexp"
	"slices"
	"strings"

	"github.com/spf13/pflag"

	"rules_rocm/internal/actions/process"
	"rules_rocm/internal/format/binfmt"
	"rules_rocm/internal/tables/clangopt"
)

// A pass can be two stages. The first stops at unoptimised bitcode, which most edits leave as it was, so that Bazel skips the second.
//
// This gives the same code because cc1 hands its back end only the module and three sets of options (emitBackendOutput in
// BackendUtil.cpp). The bitcode keeps the module, down to the order of its use lists. cc1 parses the options for code generation
// and for the target alike for bitcode and for a source. Of the language's options it parses few for bitcode, so those that the
// back end reads have the trait SingleStage.
//
// The second stage cannot give the same diagnostics, since their places, and the pragmas that silence them, are in the source.
// So it prints none. It leaves a mark if it has any, and the verb finish then runs the plain job.

// allowsTwoStages reports whether a cc1 job can be split. inputs are files that only the first stage has.
func allowsTwoStages(cc1 job, inputs []string) bool {
	left := job(cc1.options().Without(clangopt.FrontEndOnly).Words())
	return !cc1.options().Has(clangopt.SingleStage) && !slices.ContainsFunc(inputs, left.mentions)
}

// readsFilesInAssembly reports whether a module's inline assembly may read files, which the second stage does not have.
func readsFilesInAssembly(bitcode []byte) bool {
	return binfmt.BitcodeMentions(bitcode, ".incbin") || binfmt.BitcodeMentions(bitcode, ".include")
}

func firstStage(cc1 job) job {
	return cc1.withAction(inputFile, "-emit-llvm-bc", "-disable-llvm-passes", "-emit-llvm-uselists")
}

// secondStage returns the jobs that turn inputFile into a pass's result. They name no macro, header or warning, so
// the action's key holds none of those.
func secondStage(p pipeline) pipeline {
	kept := slices.DeleteFunc(p.Jobs[0].options().Without(clangopt.FrontEndOnly), func(option clangopt.Option) bool { return option.Name == "-x" })
	cc1 := slices.Concat(p.Jobs[0][:1], kept.Words(), job{"-Weverything", "-x", "ir", inputFile})
	p.Jobs = slices.Concat([]job{cc1}, p.Jobs[1:])
	return p
}

// codegen runs the second stage.
type codegen struct{ input, secondStageFile, markFile string }

func (v *codegen) declare(flags *pflag.FlagSet) {
	flags.StringVar(&v.input, "input", "", "the output of compile")
	flags.StringVar(&v.secondStageFile, "second-stage", "", "the jobs, from compile")
	flags.StringVar(&v.markFile, "mark", "", "an output that says whether cc1 had diagnostics")
}

// A mark says what the back end had to say.
type mark struct {
	// Warnings are the options, such as "pass-failed", that control its warnings. It has "" for a warning without one.
	Warnings []string `json:"warnings,omitempty"`
	// Functions are the symbols of all functions with the warning passFailed, or nil if they are not known.
	Functions []string `json:"functions,omitempty"`
	// OnlyLoops is set if every warning is about a loop that the optimiser could not transform.
	OnlyLoops bool `json:"only_loops,omitempty"`
	// Failed is set after an error. There is then no result.
	Failed bool `json:"failed,omitempty"`
}

// loopWarning ends the warnings of WarnMissedTransformationsPass, which is a part of the optimiser.
const loopWarning = "[-W" + passFailed + "=transform-warning]"

var (
	diagnosticPattern = regexp.MustCompile(`(^|: |m)(warning|error|remark|note): `)
	warningPattern    = regexp.MustCompile(`(?m)warning: .*?(?:\[-W([\w-]+)\S*)?$`)
)

func (v *codegen) run(a *action) error {
	p, err := readJSON[pipeline](v.secondStageFile)
	if err != nil {
		return err
	}
	if len(p.Jobs) == 0 { // the pass was one stage
		return errors.Join(copyFile(v.input, a.output), writeJSON(v.markFile, mark{}))
	}
	return withScratch(a.output, func(scratch string) error {
		r := runner{a, p, scratch}
		result, err := r.try(p.Jobs[0].replace(inputFile, v.input))
		if process.Crashed(err) { // clang 19 can crash on bitcode where it has an error message for the source
			result.Refused = true
		} else if err != nil {
			return err
		}
		warnings := warningPattern.FindAllStringSubmatch(result.Stderr, -1)
		m := mark{Failed: result.Refused, OnlyLoops: warnings != nil && len(warnings) == strings.Count(result.Stderr, loopWarning)}
		for _, match := range warnings {
			if !slices.Contains(m.Warnings, match[1]) {
				m.Warnings = append(m.Warnings, match[1])
			}
		}
		m.Functions = r.failedFunctions(result.Stderr)
		if !m.Failed {
			err = r.runJobs(p.Jobs[1:])
		}
		// If the linker refuses the code, cc1's warnings are still due, and so is the place of inline assembly.
		isPlaceDue := m.Warnings != nil || strings.Contains(a.diagnostics.String(), inlineAssembly)
		if m.Failed = m.Failed || isPlaceDue && errors.Is(err, process.ErrReported); m.Failed {
			err = os.WriteFile(a.output, nil, 0o666)
		} else if err == nil {
			err = r.deliver(a.output)
		}
		if err != nil {
			return err
		}
		return writeJSON(v.markFile, m)
	})
}

// finish passes on the result of the second stage. If that has left a mark, it first runs the plain job for its diagnostics.
type finish struct {
	withToolkit
	headerCheck
	planFile, bundle, generated, markFile string
}

func (v *finish) declare(flags *pflag.FlagSet) {
	v.withToolkit.declare(flags)
	v.headerCheck.declare(flags)
	flags.StringVar(&v.planFile, "plan", "", "the pass, from plan")
	flags.StringVar(&v.bundle, "bundle", "", "as for compile")
	flags.StringVar(&v.generated, "generated", "", "the output of codegen")
	flags.StringVar(&v.markFile, "mark", "", "the mark, from codegen")
}

func (v *finish) run(a *action) error {
	m, markErr := readJSON[mark](v.markFile)
	passes, planErr := readJSON[[]pass](v.planFile)
	if err := errors.Join(markErr, planErr); err != nil {
		return err
	}
	p := passes[0]
	if !m.Failed && m.Warnings == nil {
		return errors.Join(copyFile(v.generated, a.output), v.listAllUnused(p.source()))
	}
	if err := errors.Join(v.load(), v.listUnused(nil)); err != nil {
		return err
	}
	return v.withHeaders(a, func() error {
		return withScratch(a.output, func(scratch string) error {
			r, err := newRunner(a, p, v.bundle, scratch)
			if err != nil {
				return err
			}
			return p.withHint(a, v.diagnose(r, m))
		})
	})
}

func (v *finish) diagnose(r runner, m mark) error {
	if !m.Failed {
		isSilenced, err := areSilenced(r, m)
		if err != nil || isSilenced {
			return errors.Join(err, copyFile(v.generated, r.output))
		}
	}
	cc1 := r.Jobs[0]
	if m.OnlyLoops && !m.Failed { // the code generator, which takes most of the time, has nothing to add
		cc1 = cc1.withAction(scratchMark+"/optimised.bc", "-emit-llvm-bc")
	}
	result, err := r.try(cc1)
	// The first stage has printed the front end's warnings. They are repeated only beside one of the back end's.
	isShown := func(warning string) bool { return strings.Contains(result.Stderr, "[-W"+warning) || warning == "" }
	if !result.Refused && !slices.ContainsFunc(m.Warnings, isShown) {
		result.Stderr = ""
	}
	if err := r.report(result, err); err != nil {
		return err
	}
	if !m.Failed {
		return copyFile(v.generated, r.output)
	}
	if err := r.placingAssemblyErrors(r.runJobs(r.Jobs[1:])); err != nil {
		return err
	}
	return r.deliver(r.output)
}

// inlineAssembly is what LLVM calls the text of an asm statement.
const inlineAssembly = "<inline asm>"

// placingAssemblyErrors passes on an error. If the linker generates the code, it cannot say where a wrong asm statement
// is, so cc1 is then asked to generate it.
func (r runner) placingAssemblyErrors(err error) error {
	if errors.Is(err, process.ErrReported) && strings.Contains(r.diagnostics.String(), inlineAssembly) && !slices.Contains(r.Jobs[0], "-emit-obj") {
		_ = r.runJobs([]job{r.Jobs[0].generatingCode(scratchMark+"/placed.o", "-w")}) // it is expected to fail
	}
	return err
}
