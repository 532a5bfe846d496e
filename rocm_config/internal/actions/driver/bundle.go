package driver

import (
	"fmt"
	"os"
	"slices"
	"strings"

	"rules_rocm/rocm_config/internal/format/codeobject"
)

// planBundle returns the clang-offload-bundler command. In args, each --offload-arch is followed by its code object.
// The entries are sorted, as clang sorts them.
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
	line := append([]string{s.Steps.Bundler, "-type=o", fmt.Sprint("-bundle-align=", codeobject.BundleAlignment), "-targets=" + strings.Join(entries, ",")}, inputs...)
	if slices.Concat(args, parseArguments(appended)).enabled("--offload-compress", "--no-offload-compress") && s.clangIsAtLeast(firstCompression) {
		line = append(line, "-compress")
	}
	return Command{Args: append(line, "-output="+args.last("-o"))}, nil
}

// attach bundles a source's code objects, and puts the bundle into its host object.
func (st step) attach(s *Settings, getenv Getenv) (int, error) {
	output := st.args.last("-o")
	bundleFile := output + ".hipfb"
	cmd, err := planBundle(s, append(st.args, argument{"-o", bundleFile}), getenv)
	if err != nil {
		return 1, err
	}
	_, _ = st.printCommand(s, cmd, getenv)
	bundle, status, err := s.runBundler(cmd)
	if status != 0 || err != nil {
		return status, err
	}
	object, err := os.ReadFile(st.hostObject)
	if err != nil {
		return 1, err
	}
	if object, err = codeobject.AttachBundle(object, bundle); err != nil {
		return 1, fmt.Errorf("cannot put the device code into %s: %w\n  fix: build with --features=-hip_parallel_host", st.hostObject, err)
	}
	return 0, os.WriteFile(output, object, 0o666)
}

// runBundler returns the bundle that a command of planBundle writes.
//
// Starting clang-offload-bundler loads all of LLVM, which takes far longer than bundling. A persistent
// worker therefore runs it once for each list of GPU targets, and lays out later bundles in the same way.
func (s *Settings) runBundler(cmd Command) (bundle []byte, status int, err error) {
	args := parseArguments(cmd.Args)
	var contents [][]byte
	for _, input := range args.values("-input=") {
		content, err := os.ReadFile(input)
		if err != nil {
			return nil, 1, err
		}
		contents = append(contents, content)
	}
	targets, isCompressed := args.last("-targets="), args.has("-compress")
	if layout := s.bundleLayouts[targets]; layout != nil && !isCompressed {
		return layout.Write(contents), 0, nil
	}
	output := args.last("-output=")
	defer func() { _ = os.Remove(output) }()
	if status, err := cmd.runChild(os.Stderr); status != 0 || err != nil {
		return nil, status, err
	}
	if bundle, err = os.ReadFile(output); err != nil {
		return nil, 1, err
	}
	if s.bundleLayouts == nil {
		s.bundleLayouts = map[string]codeobject.BundleLayout{}
	}
	s.bundleLayouts[targets] = codeobject.LearnBundleLayout(bundle, contents)
	return bundle, 0, nil
}
