package hip

import (
	"errors"
	"os"
	"path"
	"slices"

	"github.com/spf13/pflag"

	"rules_rocm/internal/actions/hostcc"
	"rules_rocm/internal/actions/pch"
	"rules_rocm/internal/actions/prelude"
	"rules_rocm/internal/tables/clangopt"
)

// A headerDecision is all that plan and precompile need to know of a library's precompiled_header. Few edits change it.
type headerDecision struct {
	prelude.Decision
	// Leading are the headers that it starts with, and that can be precompiled.
	Leading []string `json:"leading,omitempty"`
}

// decideHeader decides the prelude from a library's precompiled_header alone. If that header reaches hip_runtime.h,
// the decision is final: no source's plan then depends on any header, or on the source.
type decideHeader struct {
	request
	headerCheck
}

func (v *decideHeader) declare(flags *pflag.FlagSet) {
	v.request.declare(flags)
	v.headerCheck.declare(flags)
}

func (v *decideHeader) run(a *action) error {
	var decided headerDecision
	if v.load(a.args) != nil { // plan reports it, with the name of the source
		return errors.Join(v.listUnused(nil), writeJSON(a.output, decided))
	}
	return v.withHeaders(a, func() error {
		text, err := os.ReadFile(v.header)
		if err != nil {
			return err
		}
		decided.Leading = pch.LeadingIncludes(string(text))
		return withScratch(a.output, func(scratch string) error {
			if decided.Decision, err = v.decidePrelude(unit{source: os.DevNull}, scratch); err != nil {
				return err
			}
			return errors.Join(v.listUnused(append(decided.Read, v.header)), writeJSON(a.output, decided))
		})
	})
}

// firstFiles returns the files that are read after hip_runtime.h, in order.
func (r *request) firstFiles(source string) []string {
	return slices.DeleteFunc([]string{r.header, source}, func(file string) bool { return file == "" })
}

// decidePrelude decides what a source includes first.
func (r *request) decidePrelude(u unit, scratch string) (prelude.Decision, error) {
	// nvcc reads its runtime's header first, whatever the source defines.
	if r.isCUDA || r.ruleOptions().Has(clangopt.NoRuntimeHeader) {
		return prelude.Decision{Prelude: prelude.Prelude{LeftToSource: !r.isCUDA}, IsFinal: true, Read: []string{u.source}}, nil
	}
	return prelude.Decide(r.firstFiles(u.source), r.search(), func(yield func(string) bool) error {
		for _, side := range []hostcc.Pass{hostcc.Host, hostcc.Device} {
			texts, err := r.preprocess(side, u, scratch)
			if err != nil || slices.ContainsFunc(texts, func(text string) bool { return !yield(text) }) {
				return err
			}
		}
		return nil
	})
}

// preprocess returns the text of a source in each pass of one side, with its macros, and with nothing included first.
func (r *request) preprocess(side hostcc.Pass, u unit, scratch string) ([]string, error) {
	one, passFlags := *r, []string{"--cuda-host-only"}
	if side == hostcc.Device {
		passFlags = []string{"--cuda-device-only", "--no-gpu-bundle-output"}
	}
	var texts []string
	for i := range r.targets {
		one.targets = r.targets[i : i+1]
		call, err := one.plainCall(side, u.label, nil)
		if err != nil {
			return nil, err
		}
		cmd := r.Command(slices.Concat(call, passFlags, []string{"-w", "-E", "-dD", u.source})...)
		cmd.Env = append(cmd.Env, "TMPDIR="+scratch)
		result, err := cmd.Run() // the compile reports an error in the source
		texts = append(texts, result.Stdout)
		if err != nil || side == hostcc.Host {
			return texts, err
		}
	}
	return texts, nil
}

// preludeFlags returns the options that give a compile its prelude. A prelude with text must be written to file.
func preludeFlags(p prelude.Prelude, file string) []string {
	switch {
	case p.LeftToSource:
		return nil
	case p.Text != "":
		return []string{"-include", file}
	}
	return []string{"-include", prelude.RuntimeHeader}
}

// writePrelude returns preludeFlags for a call of clang's driver, and writes the file that they may need.
func writePrelude(p prelude.Prelude, scratch string) ([]string, error) {
	file := path.Join(scratch, path.Base(preludeFile))
	return preludeFlags(p, file), os.WriteFile(file, []byte(p.Text), 0o666)
}
