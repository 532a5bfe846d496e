package driver

import (
	"crypto/sha256"
	"encoding/hex"
	"errors"
	"fmt"
	"slices"
	"strings"

	"rules_rocm/rocm_config/internal/gfx"
)

// A stepName says which part of a HIP compile or device link hip_library asks for. Together the
// parts do what one call of clang does, with each GPU target in an action of its own.
type stepName string

const (
	stepWhole  stepName = "whole"  // a source, for all targets, in one call
	stepDevice stepName = "device" // a source, for one target
	stepHost   stepName = "host"   // a source's host code, around a bundle if it has one
	stepBundle stepName = "bundle" // one code object for each target, joined
	stepLink   stepName = "link"   // the relocatable code of several sources, for one target
	stepEmbed  stepName = "embed"  // an object that holds the linked bundle for those sources' host code
	stepMerge  stepName = "merge"  // link, bundle and embed in one call
)

// A step is the driver's own options, which come first, and the arguments that follow them.
type step struct {
	name   stepName
	unit   string // --hip-unit: names the source, the same in all its steps
	binary string // --hip-binary: the bundle to embed
	// declared and unused are files: the headers that the rule declares, and those of them not read.
	declared, unused string
	// symbols are those by which host code refers to the linked bundle.
	symbols []string
	args    []string
}

// cutStep separates a step's options from its arguments. The name is "" for a plain compiler call.
func cutStep(args []string) step {
	var st step
	for ; len(args) > 0; args = args[1:] {
		switch option, value, _ := strings.Cut(args[0], "="); option {
		case "--hip-step":
			st.name = stepName(value)
		case "--hip-unit":
			st.unit = value
		case "--hip-binary":
			st.binary = value
		case "--hip-declared":
			st.declared = value
		case "--hip-unused":
			st.unused = value
		default:
			st.args = args
			return st
		}
	}
	return st
}

func (st step) plan(s *Settings, getenv Getenv) (Command, error) {
	if st.name == "" {
		return Plan(s, st.args, getenv)
	}
	if s.NoDevice != "" {
		return Command{}, errors.New(s.NoDevice)
	}
	args := parseArguments(st.args)
	switch st.name {
	case stepWhole:
		return st.compile(s, getenv)
	case stepDevice:
		return st.compile(s, getenv, "--cuda-device-only", "--no-gpu-bundle-output")
	case stepHost:
		if st.binary == "" {
			return st.compile(s, getenv, "--cuda-host-only")
		}
		return st.compile(s, getenv, "--cuda-host-only", "-Xclang", "-fcuda-include-gpubinary", "-Xclang", st.binary)
	case stepBundle:
		return planBundle(s, args, getenv)
	case stepLink:
		return planDeviceLink(s, args)
	case stepEmbed:
		return Command{Args: []string{s.Clang, "-c", "-x", "assembler", "-", "-o", args.last("-o")}, Stdin: embedding(st.binary, st.symbols)}, nil
	case stepMerge:
		return Plan(s, append([]string{"--hip-link", "-fgpu-rdc", "-r", "-nostdlib"}, st.usable(s)...), getenv)
	}
	return Command{}, fmt.Errorf("unknown step %q: the rules and rocm_config are of different releases", st.name)
}

// usable returns the arguments without a wish for compression that this clang cannot grant.
func (st step) usable(s *Settings) []string {
	return slices.DeleteFunc(slices.Clone(st.args), func(arg string) bool { return arg == "--offload-compress" && !s.since(firstCompression) })
}

func (st step) compile(s *Settings, getenv Getenv, flags ...string) (Command, error) {
	if s.since(firstCUID) {
		// Clang would derive the unit's id from the command line, so that the steps would disagree on
		// the names of static kernels, and it would write the sandbox's path into debug information.
		sum := sha256.Sum256([]byte(st.unit))
		id := "-cuid=" + hex.EncodeToString(sum[:8])
		if flags = append(flags, id, "-fdebug-compilation-dir=."); st.name == stepHost {
			flags = append(flags, "-Xclang", id) // up to clang 19, a host-only compile drops the driver's option
		}
	}
	if st.declared != "" {
		flags = append(flags, "-MD", "-MF", st.unused) // checkHeaders then replaces it
	}
	return Plan(s, slices.Concat([]string{"-x", "hip"}, flags, st.usable(s)), getenv)
}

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

// planDeviceLink has lld generate one target's code from bitcode, or with -S its assembly.
func planDeviceLink(s *Settings, args arguments) (Command, error) {
	targets, _, err := chooseTargets(s, args, "")
	if err != nil {
		return Command{}, err
	}
	t := targets[0]
	line := []string{
		s.Steps.Linker, "-flavor", "gnu", "--no-undefined", "-shared",
		"-plugin-opt=-amdgpu-internalize-symbols", "-plugin-opt=mcpu=" + t.Processor,
	}
	if level := args.last("-O"); level != "" {
		if !slices.Contains([]string{"0", "1", "3"}, level) {
			level = "2"
		}
		line = append(line, "-plugin-opt=O"+level)
	}
	var features []string
	if t.SRAMECC != gfx.Any {
		features = append(features, string(t.SRAMECC)+"sramecc")
	}
	if t.XNACK != gfx.Any {
		features = append(features, string(t.XNACK)+"xnack")
	}
	if features != nil {
		line = append(line, "-plugin-opt=-mattr="+strings.Join(features, ","))
	}
	if args.has("-S") {
		line = append(line, "--lto-emit-asm")
	}
	return Command{Args: slices.Concat(line, []string{"-o", args.last("-o")}, args.operands())}, nil
}
