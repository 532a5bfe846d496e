package hip

import (
	"fmt"
	"os"
	"path"
	"slices"
	"strings"

	"rules_rocm/internal/actions/process"
	"rules_rocm/internal/actions/toolkit"
	"rules_rocm/internal/facts/compiler"
	"rules_rocm/internal/format/codeobject"
	"rules_rocm/internal/problem"
	"rules_rocm/internal/tables/envvar"
)

// A pipeline is jobs that run in turn. The last one writes the result.
type pipeline struct {
	Jobs []job `json:"jobs"`
	// Env has the variables that the programs need to start.
	Env     []string `json:"env,omitempty"`
	Verbose bool     `json:"verbose,omitempty"`
}

// A pass compiles one source for the host or for one GPU target.
type pass struct {
	pipeline
	// Label and Member are the unit's.
	Label  string `json:"label"`
	Member string `json:"member,omitempty"`
	// Prelude is the text of preludeFile.
	Prelude string `json:"prelude,omitempty"`
	// Hint is printed after the errors of a compile that fails.
	Hint   string `json:"hint,omitempty"`
	IsCUDA bool   `json:"cuda,omitempty"`
}

func (p pass) source() string { return p.Jobs[0][len(p.Jobs[0])-1] }

// newPipeline prepares jobs to run in another action, which may not inherit this one's variables.
func (r *request) newPipeline(jobs []job) pipeline {
	p := pipeline{Jobs: slices.Clone(jobs), Env: r.Command(r.Clang).Env, Verbose: r.IsVerbose(r.ruleOptions(), toolkit.ProcessEnv)}
	inherited := []envvar.Name{envvar.LibraryPath}
	if r.WrapsCC1 {
		inherited = append(inherited, envvar.Path)
		for i, j := range jobs {
			if j.isCC1() {
				p.Jobs[i] = slices.Concat(job{r.Clang}, j[1:])
			}
		}
	}
	for _, name := range inherited {
		isSet := slices.ContainsFunc(p.Env, func(entry string) bool { return strings.HasPrefix(entry, string(name)+"=") })
		if value := toolkit.ProcessEnv(name); value != "" && !isSet {
			p.Env = append(p.Env, string(name)+"="+value)
		}
	}
	return p
}

// A runner runs the jobs of one pipeline in a directory of temporary files.
type runner struct {
	*action
	pipeline
	scratch string
}

// path returns the real path of a temporary file.
func (r runner) path(file string) string { return strings.ReplaceAll(file, scratchMark, r.scratch) }

// try runs a job, and leaves its diagnostics to the caller.
func (r runner) try(j job) (process.Result, error) {
	cmd := process.Command{Args: j.replace(scratchMark, r.scratch), Env: append(slices.Clip(r.Env), "TMPDIR="+r.scratch), Unset: compiler.Overriding()}
	if r.Verbose {
		fmt.Fprintln(r.messages, cmd)
	}
	return cmd.Run()
}

// runJobs runs jobs, and reports their diagnostics.
func (r runner) runJobs(jobs []job) error {
	for _, j := range jobs {
		if err := r.report(r.try(j)); err != nil {
			return err
		}
	}
	return nil
}

// deliver moves the pipeline's result to a file. clang-linker-wrapper leaves its code object in a bundle.
func (r runner) deliver(output string) error {
	last := r.Jobs[len(r.Jobs)-1]
	if err := os.MkdirAll(path.Dir(output), 0o777); err != nil {
		return err
	}
	if !last.mentions("--emit-fatbin-only") {
		if err := os.Rename(r.path(last.output()), output); err != nil {
			return err
		}
		return patch(output, codeobject.MarkBundleLarge)
	}
	data, err := os.ReadFile(r.path(last.output()))
	if err != nil {
		return err
	}
	entries, err := codeobject.Entries(data)
	if err != nil || len(entries) != 2 {
		return problem.New(fmt.Errorf("%s did not write a bundle of one code object (%w)", last[0], err), "set split = False")
	}
	return os.WriteFile(output, entries[1].Content, 0o666)
}

// newRunner writes the files that a pass reads beside the source: its prelude and, for the host, the bundle to embed.
//
// Without a bundle the host embeds a placeholder, which the verb bundle replaces. That gives the same object. Clang puts
// the bundle's bytes into a constant of their own section and uses only its address (makeModuleCtorFunction in CGCUDANV.cpp),
// so no code depends on their size or content.
func newRunner(a *action, p pass, bundle, scratch string) (runner, error) {
	r := runner{a, p.pipeline, scratch}
	if p.Prelude != "" {
		if err := os.WriteFile(r.path(preludeFile), []byte(p.Prelude), 0o666); err != nil {
			return r, err
		}
	}
	if bundle != "" {
		r.Jobs = slices.Concat([]job{p.Jobs[0].replace(bundleFile, bundle)}, p.Jobs[1:])
	} else if p.Jobs[0].mentions(bundleFile) {
		return r, os.WriteFile(r.path(bundleFile), []byte(codeobject.BundlePlaceholder), 0o666)
	}
	return r, nil
}

const dependencyFile = scratchMark + "/dependencies"

// listingHeaders returns a cc1 job that also lists the files that it reads, for readHeaders.
func (j job) listingHeaders() job {
	return j.withOptions("-dependency-file", dependencyFile, "-MT", "source", "-sys-header-deps")
}

// readHeaders returns the files that the last such job read, without temporary ones.
func (r runner) readHeaders() ([]string, error) {
	rules, err := os.ReadFile(r.path(dependencyFile))
	return withoutTemporaries(parseDepfile(string(rules)), r.scratch), err
}

func withoutTemporaries(files []string, scratch string) []string {
	return slices.DeleteFunc(files, func(file string) bool { return file == os.DevNull || strings.HasPrefix(path.Clean(file), scratch+"/") })
}
