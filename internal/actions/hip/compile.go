package hip

import (
	"errors"
	"fmt"
	"os"
	"slices"

	"github.com/spf13/pflag"

	"rules_rocm/internal/actions/cuda"
	"rules_rocm/internal/actions/pch"
	"rules_rocm/internal/actions/process"
)

// compile runs one pass of a source. With --second-stage it runs only the front end, where that is safe.
type compile struct {
	withToolkit
	headerCheck
	planFile, bundle, manifestFile, secondStageFile, gcovNotes, view string
}

func (v *compile) declare(flags *pflag.FlagSet) {
	v.withToolkit.declare(flags)
	v.headerCheck.declare(flags)
	flags.StringVar(&v.planFile, "plan", "", "the pass, from plan")
	flags.StringVar(&v.bundle, "bundle", "", "the bundle for the host to embed, in place of a placeholder")
	flags.StringVar(&v.manifestFile, "precompiled", "", "the manifest of a precompiled header, which is used only if it fits")
	flags.StringVar(&v.secondStageFile, "second-stage", "", "an output for the jobs that are left for codegen")
	flags.StringVar(&v.gcovNotes, "gcov-notes", "", "the .gcno file of a coverage build")
	flags.StringVar(&v.view, "view", "", "one of the views, to write in place of the code")
}

func (v *compile) run(a *action) error {
	passes, err := readJSON[[]pass](v.planFile)
	if err := errors.Join(err, v.load()); err != nil {
		return err
	}
	return v.withHeaders(a, func() error {
		var sources, read []string
		label := ""
		for _, p := range passes {
			err := withScratch(a.output, func(scratch string) error {
				files, err := v.runPass(a, p, scratch)
				read = append(read, files...)
				return p.withHint(a, err)
			})
			if err != nil {
				return err
			}
			sources, label = append(sources, p.source()), p.Label
		}
		return errors.Join(ensureFile(v.gcovNotes), v.checkHeaders(v.Settings, label, sources, read))
	})
}

// withHint prints the pass's hint if an error is the compiler's.
func (p pass) withHint(a *action, err error) error {
	if errors.Is(err, process.ErrReported) {
		fmt.Fprint(a.messages, p.Hint)
		if p.IsCUDA {
			fmt.Fprint(a.messages, cuda.Explain(a.diagnostics.String()))
		}
	}
	return err
}

// ensureFile creates an output that clang writes only if it can instrument the source.
func ensureFile(name string) error {
	if _, err := os.Stat(name); name == "" || err == nil {
		return nil
	}
	return os.WriteFile(name, nil, 0o666)
}

// runPass writes the pass's output, and returns the files that were read.
func (v *compile) runPass(a *action, p pass, scratch string) ([]string, error) {
	r, err := newRunner(a, p, v.bundle, scratch)
	if err != nil {
		return nil, err
	}
	if v.secondStageFile != "" && allowsTwoStages(r.Jobs[0], v.inputs) {
		read, bitcode, result, err := v.runFrontEnd(r)
		if err != nil || result.Refused {
			return nil, a.report(result, err)
		}
		if !readsFilesInAssembly(bitcode) {
			second := secondStage(r.pipeline)
			if silencesFailures(r.Jobs[0], read) {
				second.Jobs[0] = second.Jobs[0].recordingFailures()
			}
			err := errors.Join(a.report(result, nil), r.withStableLocations(bitcode), os.Rename(r.path(inputFile), a.output))
			return read, errors.Join(err, writeJSON(v.secondStageFile, second))
		}
	}
	if v.secondStageFile != "" {
		if err := writeJSON(v.secondStageFile, pipeline{}); err != nil {
			return nil, err
		}
	}
	r.Jobs = slices.Concat([]job{r.Jobs[0].listingHeaders()}, r.Jobs[1:])
	output := outputOf(p.Member, a.output)
	if v.view != "" {
		err = r.writeView(v.view, output)
	} else if err = r.placingAssemblyErrors(r.runJobs(r.Jobs)); err == nil {
		err = r.deliver(output)
	}
	if err != nil {
		return nil, err
	}
	return r.readHeaders()
}

// runFrontEnd writes inputFile. It uses the precompiled header if that fits, and keeps the result only if the header vouches for it.
func (v *compile) runFrontEnd(r runner) (read []string, bitcode []byte, result process.Result, err error) {
	manifest, err := readJSON[pch.Manifest](v.manifestFile)
	if err != nil {
		return nil, nil, result, err
	}
	attempt := func(options ...string) {
		result, err = r.try(firstStage(r.Jobs[0]).listingHeaders().withOptions(options...))
		if err == nil && !result.Refused {
			var readErr error
			bitcode, readErr = os.ReadFile(r.path(inputFile))
			read, err = r.readHeaders()
			err = errors.Join(err, readErr)
		}
	}
	if command := pch.NewCommand(r.Jobs[0], v.isToolkitsDir); manifest.Fits(command) {
		attempt("-include-pch", manifest.File)
		if err != nil || !result.Refused && manifest.Vouches(command, bitcode, result.Stderr, read) {
			return manifest.WithOwnHeaders(read), bitcode, result, err
		}
	}
	attempt()
	return read, bitcode, result, err
}

// isToolkitsDir reports whether an include directory holds only ROCm's headers.
func (t *withToolkit) isToolkitsDir(dir string) bool { return t.Owns(dir) || dir == t.HIPInclude }
