package hip

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"os"
	"slices"

	"github.com/spf13/pflag"

	"rules_rocm/internal/actions/pch"
	"rules_rocm/internal/actions/prelude"
	"rules_rocm/internal/actions/process"
	"rules_rocm/internal/tables/clangopt"
)

// probeTarget is a processor that every clang knows, for commands whose result does not depend on the GPU target.
const probeTarget = "gfx900"

// precompile makes the precompiled header of one pass: for its one --target, or without one for the host. The output is
// the manifest. Headers that cannot be precompiled safely give an empty manifest, and the compiles then read them as text.
type precompile struct {
	request
	headerCheck
	file, sharedManifest, decisionFile string
}

func (v *precompile) declare(flags *pflag.FlagSet) {
	v.request.declare(flags)
	v.headerCheck.declare(flags)
	flags.StringVar(&v.file, "pch", "", "the output for the precompiled header")
	flags.StringVar(&v.sharedManifest, "shared", "", "the manifest of the header that libraries share, which is passed on if it fits")
	flags.StringVar(&v.decisionFile, "decision", "", "the output of decide-header")
}

func (v *precompile) run(a *action) error {
	isHost := len(v.targetIDs) == 0
	if isHost {
		v.targetIDs = []string{probeTarget}
	}
	if err := v.withToolkit.load(); err != nil {
		return err
	}
	return v.withHeaders(a, func() error {
		var manifest pch.Manifest
		err := withScratch(a.output, func(scratch string) (err error) {
			manifest, err = v.make(a, isHost, scratch)
			return err
		})
		if unsafe, isUnsafe := errors.AsType[pch.UnsafeError](err); isUnsafe {
			manifest, err = pch.Manifest{}, nil
			if v.newPipeline(nil).Verbose {
				fmt.Fprintln(a.messages, "note:", unsafe)
			}
		}
		if err == nil && manifest.File != v.file { // Bazel expects the file
			err = os.WriteFile(v.file, nil, 0o666)
		}
		if err != nil {
			return err
		}
		return errors.Join(v.listUnused(manifest.Read), writeJSON(a.output, manifest))
	})
}

func (v *precompile) make(a *action, isHost bool, scratch string) (pch.Manifest, error) {
	if err := v.load(a.args); err != nil {
		return pch.Manifest{}, pch.UnsafeError{Reason: err} // plan reports it
	}
	if v.isCUDA { // CUDA's macros come between HIP's header and the rule's
		v.isCUDA, v.header = false, ""
	}
	ofHeader, err := readJSON[headerDecision](v.decisionFile)
	if err != nil {
		return pch.Manifest{}, err
	}
	decided := prelude.Prelude{LeftToSource: v.ruleOptions().Has(clangopt.NoRuntimeHeader)}
	if !decided.LeftToSource && ofHeader.Prelude != decided {
		// It defines a macro for HIP's headers. Clang's wrappers come before any of its text, so they can still be precompiled.
		decided.LeftToSource, v.header = true, ""
	}
	own, host, err := v.emptyPasses(decided, isHost, scratch)
	if err != nil {
		return pch.Manifest{}, err
	}
	if !allowsTwoStages(own.Jobs[0], nil) { // only the bitcode of a first stage can be vouched for
		return pch.Manifest{}, pch.UnsafeError{Reason: errors.New("the compile is one stage")}
	}
	c := pch.Compiler{
		Pass: compilerOf(a, own, scratch), Host: compilerOf(a, host, scratch), Complete: completerOf(own, scratch),
		Command: pch.NewCommand(own.Jobs[0], v.isToolkitsDir),
	}
	shared, err := readJSON[pch.Manifest](v.sharedManifest)
	if err != nil || shared.Fits(c.Command) {
		shared.Command.Macros = c.Command.Macros // so that the compiles need not check this library's macros again
		return shared, err
	}
	if v.header != "" && ofHeader.Leading != nil {
		manifest, err := pch.Make(c, v.header, ofHeader.Leading, v.file)
		if _, isUnsafe := errors.AsType[pch.UnsafeError](err); !isUnsafe {
			return manifest, err
		}
	}
	return pch.Make(c, "", nil, v.file)
}

// emptyPasses returns the pass to precompile for, and the host's pass with the same options, for an empty source.
func (v *precompile) emptyPasses(decided prelude.Prelude, isHost bool, scratch string) (own, host pass, err error) {
	r := v.request
	r.header = ""
	if !isHost {
		r.copts, r.deviceCopts = slices.Concat(r.copts, r.deviceCopts), nil
	}
	quiet := &action{messages: io.Discard}
	host, devices, err := r.passes(quiet, unit{source: os.DevNull, object: scratch + "/empty.o"}, decided, scratch)
	if errors.Is(err, process.ErrReported) || errors.Is(err, errUnknownJobs) { // plan reports it
		err = pch.UnsafeError{Reason: errors.New("clang refuses the options")}
	}
	if isHost {
		return host, host, err
	}
	return devices[v.targetIDs[0]], host, err
}

func compilerOf(a *action, p pass, scratch string) func(string, ...string) (pch.Output, error) {
	const sourceFile, resultFile = scratchMark + "/probe.hip", scratchMark + "/probe.out"
	return func(source string, options ...string) (pch.Output, error) {
		r, err := newRunner(a, p, "", scratch)
		if err := cmp.Or(err, os.WriteFile(r.path(sourceFile), []byte(source), 0o666)); err != nil {
			return pch.Output{}, err
		}
		cc1 := r.Jobs[0].listingHeaders().withAction(resultFile, options...)
		if source != "" { // a precompiled header remembers its source, so that one must outlast this action
			cc1[len(cc1)-1] = sourceFile
		}
		if result, err := r.try(cc1); err != nil || result.Refused {
			return pch.Output{}, err
		}
		content, contentErr := os.ReadFile(r.path(resultFile))
		read, readErr := r.readHeaders()
		return pch.Output{Content: content, Read: read}, errors.Join(contentErr, readErr)
	}
}

func completerOf(p pass, scratch string) func(...string) ([]byte, error) {
	return func(options ...string) ([]byte, error) {
		r := runner{&action{messages: io.Discard}, p.pipeline, scratch}
		err := r.runJobs(slices.Concat([]job{r.Jobs[0].withOptions(options...)}, r.Jobs[1:]))
		if errors.Is(err, process.ErrReported) {
			return nil, pch.UnsafeError{Reason: errors.New("an empty source does not compile")}
		}
		if err := cmp.Or(err, r.deliver(scratch+"/probe.out")); err != nil {
			return nil, err
		}
		return os.ReadFile(scratch + "/probe.out")
	}
}
