package cli

import (
	"fmt"
	"os"

	"github.com/spf13/pflag"

	"rules_rocm/internal/commands/capture"
	"rules_rocm/internal/problem"
)

// snapshot succeeds even if configuring fails, since a broken machine is the one that gets reported.
type snapshot struct{ keepNames bool }

func (c *snapshot) declare(flags *pflag.FlagSet) {
	flags.BoolVar(&c.keepNames, "keep-names", false, "print the snapshot even if a user's or a host's name must stay in it")
}

func (c *snapshot) run(m *machine, _ []string) exitStatus {
	h, request, err := m.open(requestOptions{})
	if err != nil {
		return failure(err)
	}
	flags := map[string]string{}
	for name, value := range m.recordedFlags() {
		if *value != "" {
			flags[name] = *value
		}
	}
	taken := capture.Take(h, request, flags)
	if taken.KeptNames != nil && !c.keepNames {
		return failure(problem.New(fmt.Errorf("the snapshot would hold the names %q: replacing them would change its results", taken.KeptNames),
			"pass --keep-names if they may be published"))
	}
	if taken.IsUnfaithful {
		fmt.Fprintln(os.Stderr, "rocm_config: replaying this snapshot gives different output than this machine does: attach the output of doctor too")
	}
	return printOutput(string(taken.Archive))
}
