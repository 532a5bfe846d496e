package hip

import (
	"fmt"
	"io/fs"
	"os"
	"path"
	"slices"

	"github.com/spf13/pflag"

	"rules_rocm/internal/actions/hostcc"
	"rules_rocm/internal/actions/prelude"
	"rules_rocm/internal/problem"
	"rules_rocm/internal/tables/clangopt"
	"rules_rocm/internal/tables/filetype"
)

// A sourceRequest is a request for one source, or for a directory of generated ones.
type sourceRequest struct {
	request
	given unit
}

func (r *sourceRequest) declare(flags *pflag.FlagSet) {
	r.request.declare(flags)
	flags.StringVar(&r.given.source, "source", "", "the source, or a directory of them")
	flags.StringVar(&r.given.label, "label", "", "what messages call the source")
	flags.StringVar(&r.given.object, "plain-object", "", "the output of the plain call")
}

func (r *sourceRequest) load(args []string) error {
	if err := r.request.load(args); err != nil {
		return fmt.Errorf("%s: %w", r.given.label, err)
	}
	return nil
}

// units returns the source, or each HIP source in the directory.
func (r *sourceRequest) units() ([]unit, error) {
	if info, err := os.Stat(r.given.source); err != nil || !info.IsDir() {
		return []unit{r.given}, nil
	}
	var units []unit
	err := fs.WalkDir(os.DirFS(r.given.source), ".", func(name string, entry fs.DirEntry, err error) error {
		switch source := path.Join(r.given.source, name); {
		case err != nil || entry.IsDir():
			return err
		case slices.Contains(filetype.C, path.Ext(name)):
			return problem.New(fmt.Errorf("%s is no HIP source, and a directory in srcs holds only those and headers", source),
				"generate it into the srcs of a cc_library")
		case slices.Contains(filetype.HIP, path.Ext(name)):
			units = append(units, unit{label: name + " of " + r.given.label, source: source, object: r.given.object, member: name})
		}
		return nil
	})
	return units, err
}

// outputOf returns the file for a unit's result, given the action's output, which is a directory for a directory of sources.
func outputOf(member, output string) string {
	if member == "" {
		return output
	}
	return path.Join(output, member+path.Ext(output))
}

// firstFiles returns the files that are read after hip_runtime.h, in order.
func (r *request) firstFiles(source string) []string {
	return slices.DeleteFunc([]string{r.header, source}, func(file string) bool { return file == "" })
}

// decidePrelude decides what a source includes first. It also returns the files that the decision depends on, or nil for all.
func (r *request) decidePrelude(u unit, scratch string) (prelude.Prelude, []string, error) {
	if r.isCUDA { // nvcc reads its runtime's header first, whatever the source defines
		return prelude.Prelude{}, []string{u.source}, nil
	}
	if r.ruleOptions().Has(clangopt.NoRuntimeHeader) {
		return prelude.Prelude{LeftToSource: true}, []string{u.source}, nil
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
