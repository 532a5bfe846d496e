package hip

import (
	"fmt"
	"io/fs"
	"os"
	"path"
	"slices"

	"github.com/spf13/pflag"

	"rules_rocm/internal/problem"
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
