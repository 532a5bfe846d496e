package driver

import (
	"errors"
	"fmt"
	"os"
	"slices"
	"strings"

	"rules_rocm/rocm_config/internal/format/codeobject"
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

// attach bundles a source's code objects, and puts the bundle into its host object.
func (st step) attach(s *Settings, getenv Getenv) (int, error) {
	output := st.args.last("-o")
	bundleFile := output + ".hipfb"
	defer func() { _ = os.Remove(bundleFile) }()
	cmd, err := planBundle(s, append(st.args, argument{"-o", bundleFile}), getenv)
	if err != nil {
		return 1, err
	}
	_, _ = st.show(s, cmd, getenv)
	if status, err := cmd.runChild(os.Stderr); status != 0 || err != nil {
		return status, err
	}
	object, objectErr := os.ReadFile(st.object)
	bundle, bundleErr := os.ReadFile(bundleFile)
	if err := errors.Join(objectErr, bundleErr); err != nil {
		return 1, err
	}
	if object, err = codeobject.AttachBundle(object, bundle); err != nil {
		return 1, fmt.Errorf("cannot put the device code into %s: %w\n  fix: build with --features=-hip_parallel_host", st.object, err)
	}
	return 0, os.WriteFile(output, object, 0o666)
}
