package cli

import (
	"errors"
	"fmt"
	"os"
	"runtime"
	"slices"
	"strings"

	rulesrocm "rules_rocm"
	"rules_rocm/rocm_config/internal/output/vendoring"
	"rules_rocm/rocm_config/internal/policy/config"
)

func vendor(c *invocation) exitStatus {
	if err := c.checkVendorFlags(); err != nil {
		return usageError(err)
	}
	files, err := filesToVendor(c.prebuilt)
	if err != nil {
		return failure(err)
	}
	change, err := vendoring.Plan(vendoring.Options{Dir: c.operands[0], Files: files, Version: rulesrocm.Version, Into: c.into, Compat: c.compat, Reread: c.reread})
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

func (c *invocation) checkVendorFlags() error {
	if c.root+c.rocmPath+c.targets+c.release+c.sysfs != "" {
		return errors.New("vendor does not look for an install, so it takes none of --root, --rocm-path, --targets, --rocm-version and --sysfs")
	}
	if c.reread && c.compat != "" {
		return errors.New("--reread takes the behaviours from the tree, and --compat takes them from a preset: give one of them")
	}
	if names := config.CompatNames(); c.compat != "" && !slices.Contains(names, c.compat) {
		return fmt.Errorf("unknown compat %q: use one of %s, or leave it out", c.compat, strings.Join(names, ", "))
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
