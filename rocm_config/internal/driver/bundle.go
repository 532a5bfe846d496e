package driver

import (
	"fmt"
	"slices"
	"strings"
)

// planBundle takes each target followed by its code object. The entries are sorted, as clang sorts them.
func planBundle(s *Settings, args arguments, getenv Getenv) (Command, error) {
	targets, _, err := chooseTargets(s, args, "")
	if err != nil {
		return Command{}, err
	}
	appended, err := appendedFlags(s, true, false, getenv)
	if err != nil {
		return Command{}, err
	}
	entries, inputs := []string{s.Steps.HostEntry}, []string{"-input=/dev/null"}
	for _, t := range targets {
		i := slices.IndexFunc(args, func(a argument) bool { return a[0] == "--offload-arch="+t.String() })
		if i < 0 || i+1 == len(args) || !args[i+1].isOperand() {
			return Command{}, fmt.Errorf("no code object follows --offload-arch=%s", t)
		}
		entries, inputs = append(entries, s.Steps.DevicePrefix+t.String()), append(inputs, "-input="+args[i+1][0])
	}
	line := append([]string{s.Steps.Bundler, "-type=o", "-bundle-align=4096", "-targets=" + strings.Join(entries, ",")}, inputs...)
	if slices.Concat(args, parseArguments(appended)).enabled("--offload-compress", "--no-offload-compress") && s.since(firstCompression) {
		line = append(line, "-compress")
	}
	return Command{Args: append(line, "-output="+args.last("-o"))}, nil
}
