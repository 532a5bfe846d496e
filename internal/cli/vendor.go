package cli

import (
	"errors"
	"fmt"
	"os"
	"runtime"
	"slices"
	"strings"

	"github.com/spf13/pflag"

	rulesrocm "rules_rocm"
	"rules_rocm/internal/commands/vendoring"
	"rules_rocm/internal/policy/config"
)

type vendor struct {
	vendoring.Options
	prebuilt, dryRun, check bool
}

func (c *vendor) declare(flags *pflag.FlagSet) {
	flags.StringVar(&c.Into, "into", "", "put the copy in `SUBDIR`, in place of third_party/rules_rocm")
	flags.BoolVar(&c.prebuilt, "prebuilt", false, "copy this binary too, so that the tree's users need no Go")
	flags.BoolVar(&c.dryRun, "dry-run", false, "print the diff, and write nothing")
	flags.BoolVar(&c.check, "check", false, "exit with 1 if the tree is out of date")
	flags.StringVar(&c.Compat, "compat", "", "use the `PRESET` "+strings.Join(config.CompatNames(), ", ")+" for the behaviours")
	flags.BoolVar(&c.Reread, "reread", false, "read the behaviours from the tree's old ROCm rules again")
}

func (c *vendor) run(m *machine, operands []string) exitStatus {
	if err := c.checkFlags(m); err != nil {
		return usageError(err)
	}
	files, err := filesToVendor(c.prebuilt)
	if err != nil {
		return failure(err)
	}
	c.Dir, c.Files, c.Version = operands[0], files, rulesrocm.Version
	change, err := vendoring.Plan(c.Options)
	switch {
	case err != nil:
		return failure(err)
	case change.Empty():
		return printOutput(change.Summary())
	case c.check:
		return max(printOutput(change.Diff()), failure(errors.New(`the tree is out of date: run "rocm_config vendor" on it`)))
	case c.dryRun:
		return printOutput(change.Diff() + "\n" + change.Summary() + "Nothing was written.\n")
	}
	if err := change.Apply(); err != nil {
		return failure(err)
	}
	return printOutput(change.Summary())
}

func (c *vendor) checkFlags(m *machine) error {
	if *m != (machine{}) {
		return errors.New("vendor does not look for an install, so it takes none of --root, --rocm-path, --targets, --rocm-version and --sysfs")
	}
	if c.Reread && c.Compat != "" {
		return errors.New("--reread takes the behaviours from the tree, and --compat takes them from a preset: give one of them")
	}
	if names := config.CompatNames(); c.Compat != "" && !slices.Contains(names, c.Compat) {
		return fmt.Errorf("unknown compat %q: use one of %s, or leave it out", c.Compat, strings.Join(names, ", "))
	}
	return nil
}

// filesToVendor returns the embedded sources and, with prebuilt, this binary under the name where the rules look for
// it.
func filesToVendor(prebuilt bool) (map[string][]byte, error) {
	files, err := rulesrocm.Shipped()
	if err != nil || !prebuilt {
		return files, err
	}
	self, err := os.Executable()
	if err == nil {
		files[rulesrocm.PrebuiltPath(runtime.GOARCH)], err = os.ReadFile(self)
	}
	if err != nil {
		return nil, fmt.Errorf("cannot read this binary (%w): run without --prebuilt", err)
	}
	return files, nil
}
