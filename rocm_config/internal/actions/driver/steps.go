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

// A stepName is the value of --hip-step. It says which action of the HIP rules is running. Together the
// compile and link steps do what one call of clang does, with each GPU target in an action of its own.
type stepName string

const (
	stepPrecompile          stepName = "precompile"           // precompiles the headers for one GPU target or for the host
	stepPrecompileCrosstool stepName = "precompile-crosstool" // does the same for rocm_library
	stepCodegen             stepName = "codegen"              // turns unoptimized bitcode into a code object
	stepAttach              stepName = "attach"               // bundles a source's code objects into its host object

	stepAllTargets stepName = "whole"  // compiles a source for the host and all GPU targets in one call of clang
	stepDevice     stepName = "device" // compiles a source for one GPU target
	stepHost       stepName = "host"   // compiles a source's host code
	stepBundle     stepName = "bundle" // joins one code object for each GPU target into an offload bundle
	stepLink       stepName = "link"   // device-links the bitcode of several rdc sources for one GPU target
	stepEmbed      stepName = "embed"  // writes the object that holds the device-linked bundle
	stepMerge      stepName = "merge"  // does link, bundle and embed in one call of clang
	stepJoin       stepName = "join"   // links the objects of a directory of sources into one object

	stepDigest             stepName = "digest"              // hashes ROCm's headers
	stepOptions            stepName = "options"             // translates the C++ toolchain's options for clang
	stepToolkitFingerprint stepName = "toolkit-fingerprint" // hashes clang, its headers and the device libraries
	stepSystemFingerprint  stepName = "system-fingerprint"  // hashes the host compiler and the system headers
	stepResources          stepName = "resources"           // lists the kernels of some code objects
	stepCheckPrebuilt      stepName = "check-prebuilt"      // refuses prebuilt libraries that hold relocatable device code
)

// A step is a parsed command line: the driver's --hip-* options, which come first, and the compiler
// arguments that follow them.
type step struct {
	name stepName
	// pass says whether the step compiles or precompiles host code, device code or both.
	pass hostcc.Pass
	// target is the GPU target to precompile for, where the arguments name several.
	target string
	// unit names the translation unit in messages and in its -cuid. It is the same in all steps of a source.
	unit string

	// These are files that a step reads.
	bundle            string // the offload bundle to embed
	hostOptions       string // the result of stepOptions
	declaredHeaders   string // the list of the headers that the rule and its dependencies declare
	toolchainFiles    string // the list of the C++ toolchain's files
	systemFingerprint string // the result of stepSystemFingerprint
	header            string // the rule's precompiled_header, as text
	precompiled       string // a precompiled header, which is used only if it fits the command line
	hostObject        string // a host object with a placeholder for its bundle

	// isStaged makes a device compile stop at unoptimized bitcode, for stepCodegen.
	isStaged bool
	// hasPlaceholder makes a host compile embed a placeholder, which stepAttach replaces with the bundle.
	hasPlaceholder bool
	// mayLinkDirectories tells a fingerprint step that Bazel follows a link to a directory in an output.
	mayLinkDirectories bool

	// These are files that a step writes, beside or in place of the file of -o.
	unusedInputs string // the action's unused_inputs_list
	gcovNotes    string // the .gcno file of a coverage build
	output       string // the result of a step whose arguments have an -o of their own
	linksDir     string // the directory of links to the files in a fingerprint
	builtins     string // a copy of compiler-rt's archive of builtins

	// inputs are the rule's additional_compiler_inputs. Clang may read one without listing it.
	inputs []string
	// The rule's options. deviceDefaults come before all others.
	copts, hostCopts, deviceCopts, deviceDefaults []string
	// These describe the C++ toolchain, in the steps whose args are its command line.
	hostCompiler         string
	hostEnv, includeDirs []string

	args arguments
}

// parseStep separates the --hip-* options from the compiler arguments. The step's name is "" for a plain compiler call.
func parseStep(args []string) step {
	var st step
	var name, pass, staged, placeholder, linkDirectories, ignored string // --hip-listing only changes the action's key, and runRequest reads --hip-encoding
	single := map[string]*string{
		"--hip-step": &name, "--hip-unit": &st.unit, "--hip-binary": &st.bundle, "--hip-options": &st.hostOptions, "--hip-declared": &st.declaredHeaders,
		"--hip-toolchain-files": &st.toolchainFiles, "--hip-fingerprint": &st.systemFingerprint, "--hip-unused": &st.unusedInputs, "--hip-gcov-notes": &st.gcovNotes,
		"--hip-output": &st.output, "--hip-links": &st.linksDir, "--hip-builtins": &st.builtins, "--hip-host-compiler": &st.hostCompiler, "--hip-listing": &ignored, "--hip-encoding": &ignored,
		"--hip-pass": &pass, "--hip-target": &st.target, "--hip-header": &st.header, "--hip-precompiled": &st.precompiled, "--hip-object": &st.hostObject,
		"--hip-staged": &staged, "--hip-placeholder": &placeholder, "--hip-link-directories": &linkDirectories,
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
	st.pass, st.isStaged, st.hasPlaceholder, st.mayLinkDirectories = hostcc.Pass(pass), staged != "", placeholder != "", linkDirectories != ""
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
	return slices.Contains([]stepName{stepPrecompile, stepAllTargets, stepDevice, stepHost}, st.name)
}

// run runs a step. It returns an exit status, unless the step ends in exec.
func (st step) run(s *Settings, getenv Getenv) (int, error) {
	switch st.name {
	case stepToolkitFingerprint: // C++ sources need it too, so it must work in an install that cannot compile device code
		return 0, st.fingerprintToolkit(s)
	case stepSystemFingerprint:
		return 0, st.fingerprintSystem(s)
	case "":
		return st.runPlainCall(s, getenv)
	case stepPrecompileCrosstool:
		return st.precompileForCrosstool(s, getenv)
	case stepDigest:
		return 0, st.digest()
	}
	if s.DeviceCompileError != "" {
		return 1, errors.New(s.DeviceCompileError)
	}
	if st.readsSources() {
		s.HeaderView.restore()
	}
	switch st.name {
	case stepAllTargets, stepDevice, stepHost:
		return st.compile(s, getenv)
	case stepPrecompile:
		return st.precompile(s, getenv)
	case stepCodegen:
		return st.generateCode(s, getenv)
	case stepAttach:
		return st.attach(s, getenv)
	case stepOptions:
		return 0, st.translateOptions(s)
	case stepResources:
		return 0, st.listResources()
	case stepCheckPrebuilt:
		return 0, st.checkPrebuilt()
	}
	cmd, err := st.plan(s, getenv)
	if err != nil {
		return 1, err
	}
	if dryRun, err := st.printCommand(s, cmd, getenv); dryRun {
		return 0, err
	}
	if st.name == stepLink && st.args.has("-S") {
		return linkToAssembly(cmd, st.args.last("-o"))
	}
	return 1, cmd.exec()
}

// plan returns the command of a step that consists of one command.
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
		return Plan(s, slices.Concat([]string{"--hip-link", "-fgpu-rdc", "-r", "-nostdlib"}, s.Steps.Flags, st.deviceCopts, dropUnsupportedCompression(s, st.args).words()), getenv)
	}
	return Command{}, fmt.Errorf("unknown step %q: the rules and rocm_config are of different releases", st.name)
}

// dropUnsupportedCompression removes --offload-compress if this clang is too old for it.
func dropUnsupportedCompression(s *Settings, args arguments) arguments {
	return slices.DeleteFunc(slices.Clone(args), func(a argument) bool { return a[0] == "--offload-compress" && !s.clangIsAtLeast(firstCompression) })
}

// readJSON reads a file that an earlier step wrote. If the name is "", it returns the zero value.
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
