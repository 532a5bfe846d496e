package cli

import (
	"errors"
	"os"

	rulesrocm "rules_rocm"
	"rules_rocm/rocm_config/internal/vendoring"
)

func vendor(c *call) status {
	options := vendoring.Options{Dir: c.operands[0], Files: rulesrocm.Files, Version: rulesrocm.Version, Into: c.into, Compat: c.compat}
	if c.prebuilt {
		var err error
		if options.Prebuilt, err = os.Executable(); err != nil {
			return failure(err)
		}
	}
	change, err := vendoring.Plan(options)
	switch {
	case err != nil:
		return failure(err)
	case c.check && !change.Empty():
		return max(answer(change.Diff()), failure(errors.New("the tree is out of date: run \"rocm_config vendor\" on it")))
	case c.dryRun:
		return answer(change.Diff())
	case !c.check:
		if err := change.Apply(); err != nil {
			return failure(err)
		}
	}
	return answer(change.Summary())
}
