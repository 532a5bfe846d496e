package driver

import (
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"slices"
	"strings"

	"rules_rocm/rocm_config/internal/actions/hostcc"
)

// A stepName says which action of the HIP rules the driver is. Together the compile and link steps
// do what one call of clang does, with each GPU target in an action of its own.
type stepName string

const (
	stepPrecompile          stepName = "precompile"           // what one pass reads before the source
	stepPrecompileCrosstool stepName = "precompile-crosstool" // the same, for rocm_library
	stepCodegen             stepName = "codegen"              // the second stage of a device compile
	stepAttach              stepName = "attach"               // a source's code objects, bundled and put into its host object

	stepWhole  stepName = "whole"  // a source, for all targets, in one call
	stepDevice stepName = "device" // a source, for one target
	stepHost   stepName = "host"   // a source's host code
	stepBundle stepName = "bundle" // one code object for each target, joined
	stepLink   stepName = "link"   // the relocatable code of several sources, for one target
	stepEmbed  stepName = "embed"  // an object that holds the linked bundle for those sources' host code
	stepMerge  stepName = "merge"  // link, bundle and embed in one call
	stepJoin   stepName = "join"   // the objects of a directory of sources, as one

	stepDigest             stepName = "digest"              // a hash of ROCm's headers
	stepOptions            stepName = "options"             // the C++ toolchain's options, sorted for clang
	stepToolkitFingerprint stepName = "toolkit-fingerprint" // a hash of clang and what it reads
	stepSystemFingerprint  stepName = "system-fingerprint"  // a hash of the host compiler and its headers
	stepResources          stepName = "resources"           // the kernels of some code objects, listed
	stepCheckPrebuilt      stepName = "check-prebuilt"      // refuses libraries that hold relocatable code
)

// A step is the driver's own options, which come first, and the arguments that follow them.
type step struct {
	name stepName
	// pass is the one of clang's passes that it runs or prepares, or both.
	pass hostcc.Pass
	// target is the GPU target of that pass, where the arguments name several.
	target string
	// unit names the source, and is the same in all its steps.
	unit string
	// The files that a step reads: the bundle to embed, the sorted options, the lists of the rule's
	// headers and of the C++ toolchain's files, and the system's fingerprint.
	binary, options, declared, toolchainFiles, fingerprint string
	// header is the rule's precompiled_header, precompiled a file that may hold what is read before
	// the source, and object a host object that lacks its bundle.
	header, precompiled, object string
	// isStaged asks a device compile for the first of two stages, and hasPlaceholder a host compile for room for a bundle.
	isStaged, hasPlaceholder bool
	// The files that a step writes beside that of -o, or in its place.
	unused, gcovNotes, output, links, builtins string
	// inputs are the rule's additional_compiler_inputs. Clang may read one without listing it.
	inputs []string
	// The rule's options. deviceDefaults come before all others.
	copts, hostCopts, deviceCopts, deviceDefaults []string
	// The C++ toolchain, whose command line is args.
	hostCompiler         string
	hostEnv, includeDirs []string

	args arguments
}

// cutStep separates a step's options from its arguments. The name is "" for a plain compiler call.
func cutStep(args []string) step {
	var st step
	var name, pass, staged, placeholder, ignored string // a listing only changes an action's key, and serve reads the encoding
	single := map[string]*string{
		"--hip-step": &name, "--hip-unit": &st.unit, "--hip-binary": &st.binary, "--hip-options": &st.options, "--hip-declared": &st.declared,
		"--hip-toolchain-files": &st.toolchainFiles, "--hip-fingerprint": &st.fingerprint, "--hip-unused": &st.unused, "--hip-gcov-notes": &st.gcovNotes,
		"--hip-output": &st.output, "--hip-links": &st.links, "--hip-builtins": &st.builtins, "--hip-host-compiler": &st.hostCompiler, "--hip-listing": &ignored, "--hip-encoding": &ignored,
		"--hip-pass": &pass, "--hip-target": &st.target, "--hip-header": &st.header, "--hip-precompiled": &st.precompiled, "--hip-object": &st.object,
		"--hip-staged": &staged, "--hip-placeholder": &placeholder,
	}
	repeated := map[string]*[]string{
		"--hip-copt": &st.copts, "--hip-host-copt": &st.hostCopts, "--hip-device-copt": &st.deviceCopts, "--hip-device-default": &st.deviceDefaults,
		"--hip-host-env": &st.hostEnv, "--hip-include-dir": &st.includeDirs, "--hip-input": &st.inputs,
	}
	for ; len(args) > 0; args = args[1:] {
		option, value, _ := strings.Cut(args[0], "=")
		if into := single[option]; into != nil {
			*into = value
		} else if into := repeated[option]; into != nil {
			*into = append(*into, value)
		} else {
			break
		}
	}
	st.name, st.args = stepName(name), parseArguments(args)
	st.pass, st.isStaged, st.hasPlaceholder = hostcc.Pass(pass), staged != "", placeholder != ""
	switch st.name {
	case stepDevice, stepCodegen:
		st.pass = hostcc.Device
	case stepHost:
		st.pass = hostcc.Host
	}
	return st
}

// readsSources reports whether the step runs clang's preprocessor, which searches for files.
func (st step) readsSources() bool {
	return slices.Contains([]stepName{stepPrecompile, stepWhole, stepDevice, stepHost}, st.name)
}

// run does a step, and returns an exit status unless it becomes another program.
func (st step) run(s *Settings, getenv Getenv) (int, error) {
	switch st.name {
	case stepToolkitFingerprint: // host code needs it too, and builds where device code cannot
		return 0, st.fingerprintToolkit(s)
	case stepSystemFingerprint:
		return 0, st.fingerprintSystem(s)
	case "":
		return st.compileAsCompiler(s, getenv)
	case stepPrecompileCrosstool:
		return st.precompileForCrosstool(s, getenv)
	case stepDigest:
		return 0, st.digest()
	}
	if s.NoDevice != "" {
		return 1, errors.New(s.NoDevice)
	}
	if st.readsSources() {
		s.HeaderView.restore()
	}
	switch st.name {
	case stepWhole, stepDevice, stepHost:
		return st.compile(s, getenv)
	case stepPrecompile:
		return st.precompile(s, getenv)
	case stepCodegen:
		return st.generateCode(s, getenv)
	case stepAttach:
		return st.attach(s, getenv)
	case stepOptions:
		return 0, st.sortOptions(s)
	case stepResources:
		return 0, st.listResources()
	case stepCheckPrebuilt:
		return 0, st.checkPrebuilt()
	}
	cmd, err := st.plan(s, getenv)
	if err != nil {
		return 1, err
	}
	if show, err := st.show(s, cmd, getenv); show {
		return 0, err
	}
	if st.name == stepLink && st.args.has("-S") {
		return linkToAssembly(cmd, st.args.last("-o"))
	}
	return 1, cmd.exec()
}

// plan returns the one command of a step that has nothing to do after it.
func (st step) plan(s *Settings, getenv Getenv) (Command, error) {
	switch st.name {
	case "":
		_, args := st.args.cutPrecompiledDir()
		return Plan(s, args.words(), getenv)
	case stepBundle:
		return planBundle(s, st.args, getenv)
	case stepLink:
		return st.planDeviceLink(s)
	case stepEmbed:
		return st.planEmbed(s)
	case stepJoin:
		return st.planJoin(s)
	case stepMerge:
		return Plan(s, slices.Concat([]string{"--hip-link", "-fgpu-rdc", "-r", "-nostdlib"}, s.Steps.Flags, st.deviceCopts, usable(s, st.args).words()), getenv)
	}
	return Command{}, fmt.Errorf("unknown step %q: the rules and rocm_config are of different releases", st.name)
}

// usable returns the arguments without a wish for compression that this clang cannot grant.
func usable(s *Settings, args arguments) arguments {
	return slices.DeleteFunc(slices.Clone(args), func(a argument) bool { return a[0] == "--offload-compress" && !s.since(firstCompression) })
}

// readJSON reads what an earlier step wrote. With no file, the value stays zero.
func readJSON[T any](file string) (T, error) {
	var value T
	if file == "" {
		return value, nil
	}
	data, err := os.ReadFile(file)
	if err == nil {
		err = json.Unmarshal(data, &value)
	}
	return value, err
}

func writeJSON[T any](file string, value T) error {
	data, err := json.MarshalIndent(value, "", "  ")
	if err != nil {
		return err
	}
	return os.WriteFile(file, append(data, '\n'), 0o666)
}
