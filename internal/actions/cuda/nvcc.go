package cuda

import (
	"fmt"
	"slices"
	"strings"

	"rules_rocm/internal/problem"
	"rules_rocm/internal/tables/clangopt"
)

// An nvccOption is a row of the table of nvcc's options.
type nvccOption struct {
	// names are its spellings. One that ends in "=" has a value, after the "=" or in the next word.
	names string
	// clang maps a value, or "" for an option without one, to clang's options. The key "*" is for any other value, and "*"
	// in an option stands for that value. A nil map drops the option, and a value that the map lacks is refused.
	clang map[string]string
}

func always(options string) map[string]string { return map[string]string{"": options, "*": options} }

const (
	flushDenormals = "-fgpu-flush-denormals-to-zero"
	approximate    = "-fno-hip-fp32-correctly-rounded-divide-sqrt"
)

var nvccOptions = []nvccOption{
	// These choose NVIDIA's GPUs, tune its tools, or allow what clang always allows.
	{names: "-arch= --gpu-architecture= -code= --gpu-code= -gencode= --generate-code= -maxrregcount= --maxrregcount= -ccbin= --compiler-bindir="},
	{names: "-Xcudafe= -Xfatbin= -Xnvlink= -Xcicc= -diag-suppress= --diag-suppress= -diag-warn= --diag-warn= -diag-error= --diag-error= -t= --threads="},
	{names: "-split-compile= --split-compile= -compress-mode= --compress-mode= -cudart= --cudart= -cudadevrt= --cudadevrt= -keep-dir= --keep-dir="},
	{names: "-expt-relaxed-constexpr --expt-relaxed-constexpr -extended-lambda --extended-lambda -expt-extended-lambda --expt-extended-lambda"},
	{names: "-forward-unknown-to-host-compiler --forward-unknown-to-host-compiler -forward-unknown-to-host-linker --forward-unknown-to-host-linker"},
	{names: "-allow-unsupported-compiler --allow-unsupported-compiler -Wno-deprecated-gpu-targets --Wno-deprecated-gpu-targets -restrict --restrict"},
	{names: "-res-usage --resource-usage -src-in-ptx --source-in-ptx -keep --keep -dlto --dlink-time-opt -no-compress --no-compress -m64 --m64"},
	{names: "-extra-device-vectorization --extra-device-vectorization -err-no --display-error-number -dopt= --dopt= -Wext-lambda-captures-this"},

	{"-use_fast_math --use_fast_math", always(flushDenormals + " " + approximate + " -fcuda-approx-transcendentals")},
	{"-ftz= --ftz=", map[string]string{"true": flushDenormals, "false": "-fno-gpu-flush-denormals-to-zero"}},
	// Clang has one option for both, and may always be more exact than asked.
	{"-prec-div= --prec-div= -prec-sqrt= --prec-sqrt=", map[string]string{"true": "-fhip-fp32-correctly-rounded-divide-sqrt", "false": ""}},
	{"-fmad= --fmad=", map[string]string{"true": "", "false": "-ffp-contract=off"}},
	{"-default-stream= --default-stream=", map[string]string{"legacy": "", "null": "", "per-thread": "-fgpu-default-stream=per-thread"}},
	{"-rdc= --relocatable-device-code=", map[string]string{"true": "-fgpu-rdc", "false": "-fno-gpu-rdc"}},
	{"-x= --x=", map[string]string{"cu": "", "cuda": ""}},
	{"-std= --std=", always("-std=*")},
	{"--optimize=", always("-Xarch_host -O*")},
	{"--debug", always("-g")},
	{"-G --device-debug", always("-g -Xarch_device -O0")},
	{"-lineinfo --generate-line-info", always("-gline-tables-only")},
	{"--pre-include=", always("-include *")},
	{"--include-path=", always("-I*")},
	{"--system-include=", always("-isystem *")},
	{"--disable-warnings", always("-w")},
	{"--Werror=", map[string]string{"all-warnings": "-Werror", "*": ""}},

	// These make something other than an object, or have options that the rules cannot see.
	{"-ptx --ptx -cubin --cubin -fatbin --fatbin -ltoir --ltoir -optix-ir --optix-ir -cuda --cuda -e= --entries= -optf= --options-file=", map[string]string{}},
}

// nvccWarnings are the values of nvcc's -Werror. Clang's has none.
var nvccWarnings = words("all-warnings cross-execution-space-call reorder default-stream-launch missing-launch-bounds ext-lambda-captures-this deprecated-declarations")

// Lenient are the options that make clang accept what nvcc does. HIP's calls are [[nodiscard]], and CUDA's are not.
var Lenient = words("-Wno-unused-result -Wno-unused-value -Wno-c++11-narrowing")

// Translate replaces nvcc's options by clang's, and passes on any others. It also returns those that were meant for the host compiler.
func Translate(options []string) (translated, forHost []string, err error) {
	for ; len(options) > 0; options = options[1:] {
		word := options[0]
		if word == "-Werror" && len(options) > 1 && slices.Contains(nvccWarnings, strings.Split(options[1], ",")[0]) {
			word = "--Werror"
		}
		name, value, isJoined := strings.Cut(word, "=")
		takeValue := func() {
			if !isJoined && len(options) > 1 {
				options = options[1:]
				value = options[0]
			}
		}
		i := slices.IndexFunc(nvccOptions, func(o nvccOption) bool {
			return slices.Contains(words(o.names), word) || slices.Contains(words(o.names), name+"=")
		})
		switch {
		case name == "-Xcompiler" || name == "--compiler-options":
			takeValue()
			forHost = append(forHost, splitList(value)...)
		case name == "-Xptxas" || name == "--ptxas-options":
			takeValue()
			if err := checkAssemblerOptions(splitList(value)); err != nil {
				return nil, nil, err
			}
		case i >= 0:
			if slices.Contains(words(nvccOptions[i].names), name+"=") {
				takeValue()
			}
			replacement, err := nvccOptions[i].translate(name, value)
			if err != nil {
				return nil, nil, err
			}
			translated = append(translated, replacement...)
		case len(word) == len("-O2") && strings.HasPrefix(word, "-O"): // nvcc optimises device code whatever the host's level
			translated = append(translated, clangopt.ForOnePass+"host", word)
		default:
			whole := clangopt.Parse(options[:min(2, len(options))])[0].Words
			translated, options = append(translated, whole...), options[len(whole)-1:]
		}
	}
	return translated, forHost, nil
}

func (o nvccOption) translate(name, value string) ([]string, error) {
	options, isKnown := o.clang[value]
	if !isKnown {
		options, isKnown = o.clang["*"]
	}
	if o.clang != nil && !isKnown {
		return nil, refusal(strings.TrimSuffix(name+"="+value, "="))
	}
	replacement := words(options)
	for i := range replacement {
		replacement[i] = strings.Replace(replacement[i], "*", value, 1)
	}
	return replacement, nil
}

func refusal(option string) error {
	return problem.New(fmt.Errorf("nvcc's option %s changes what is built, and clang has none like it for AMD GPUs", option),
		"remove it, or put it in a select that is taken only for NVIDIA's GPUs")
}

func splitList(list string) []string {
	return strings.FieldsFunc(list, func(c rune) bool { return c == ',' || c == ' ' })
}

// checkAssemblerOptions refuses the options of ptxas that change results: those on caches, on which a program's synchronisation may rely, and on fusing.
func checkAssemblerOptions(options []string) error {
	for _, option := range options {
		name, _, _ := strings.Cut(strings.TrimLeft(option, "-"), "=")
		if slices.Contains(words("dlcm dscm flcm fscm def-load-cache def-store-cache force-load-cache force-store-cache fmad"), name) {
			return refusal("-Xptxas " + option)
		}
	}
	return nil
}
