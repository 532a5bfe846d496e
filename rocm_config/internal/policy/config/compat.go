package config

import (
	"fmt"
	"slices"
	"strings"

	"rules_rocm/rocm_config/internal/facts/install"
	"rules_rocm/rocm_config/internal/facts/xlatree"
	"rules_rocm/rocm_config/internal/format/version"
)

// Compat holds each behaviour that exists for TensorFlow's and XLA's sake. The zero value has none.
type Compat struct {
	// Name is the preset's value of the compat attribute. It is for messages, and decides nothing.
	Name string

	// Defines go to everything that uses rocm_headers.
	Defines []string
	// BareIncludes are the components whose headers rocm_headers offers without their directory.
	BareIncludes []string
	// BareIncludesOf gives the same for the targets of single components.
	BareIncludesOf map[string][]string
	// DepsOf gives the components that a component's target brings with it.
	DepsOf map[string][]string
	// Umbrella is the components that the target :rocm stands for, in the releases that have them.
	Umbrella []string
	// HideHipBLASLt keeps if_rocm_hipblaslt false: sources behind it never built in that generation.
	HideHipBLASLt bool

	// RunfilesOnly are the components whose targets ship their library without linking it.
	RunfilesOnly []string
	// RunfilesRoot is the directory of //rocm in which they are shipped, if not rocm_dist.
	RunfilesRoot string
	// OnlyChosenKernels leaves other GPUs' kernel files out of the runfiles.
	OnlyChosenKernels bool
	// BitcodeInRunfiles ships a pinned toolkit's bitcode with HIP, because XLA reads it at run time.
	BitcodeInRunfiles bool
	// WarnOfBitcodeForXLA makes it a warning, and not a note, that XLA would miss the bitcode.
	WarnOfBitcodeForXLA bool
	// XLAIgnoresDeviceLibPath is set for an XLA that only ROCM_PATH can lead to the bitcode.
	XLAIgnoresDeviceLibPath bool
	// XLAEmbedsBitcode is set for an XLA that carries its own bitcode, and looks for none.
	XLAEmbedsBitcode bool
	// LibdrmHeaders is the label of the tree's own headers of libdrm, for an install that lacks them.
	LibdrmHeaders string

	// Dialect is the C++ standard of host code, if not c++17.
	Dialect string
	// HostClang makes clang the host compiler without TF_ROCM_CLANG.
	HostClang bool
	// Oldest is the oldest release that the header lets compile.
	Oldest version.Version

	// setSingly are the behaviours that no longer come from the preset.
	setSingly []xlatree.Behaviour
}

// Newer releases of XLA define these macros for every target that uses ROCm's headers.
const (
	miopenBetaAPI       = "MIOPEN_BETA_API=1"
	disableCppFunctions = "__HIP_DISABLE_CPP_FUNCTIONS__"
)

// commonCompat returns what all generations of TensorFlow expect and what harms no other project.
func commonCompat() Compat {
	return Compat{
		Defines:           []string{"__HIP_PLATFORM_HCC__"},
		BareIncludes:      []string{"rocrand", "roctracer"},
		BareIncludesOf:    map[string][]string{"rocprim": {"rocprim", "hipcub"}},
		Umbrella:          []string{install.HIP, "hipblas", "hipfft", "hiprand", "hipsolver", "hipsparse", install.MIOpen, install.RocBLAS, "rocsolver"},
		BitcodeInRunfiles: true,
	}
}

// tensorFlowCompat returns what a tree gets for saying that it is TensorFlow's or XLA's.
func tensorFlowCompat(name string) Compat {
	c := commonCompat()
	c.Name, c.DepsOf, c.WarnOfBitcodeForXLA = name, map[string][]string{"rocprim": {"hipcub"}}, true
	return c
}

// Generations returns the presets. The first has no name, and suits any other project.
func Generations() []Compat {
	tf215 := tensorFlowCompat("tf2.15")
	tf215.RunfilesOnly, tf215.RunfilesRoot = []string{"roctracer"}, "rocm"
	tf215.HideHipBLASLt, tf215.XLAIgnoresDeviceLibPath, tf215.Dialect = true, true, "c++14"

	of2025 := tensorFlowCompat("2025")
	of2025.RunfilesOnly = []string{install.RocBLAS, install.MIOpen, install.HipBLASLt, "roctracer"}

	of2026 := tensorFlowCompat("2026")
	of2026.Defines = append(of2026.Defines, miopenBetaAPI, disableCppFunctions)
	of2026.OnlyChosenKernels, of2026.HostClang, of2026.Oldest = true, true, version.Version{Major: 7, Minor: 1}

	return []Compat{commonCompat(), tf215, of2025, of2026}
}

// CompatNamed returns the preset for a value of the compat attribute.
func CompatNamed(name string) (Compat, error) {
	presets := Generations()
	if i := slices.IndexFunc(presets, func(c Compat) bool { return c.Name == name }); i >= 0 {
		return presets[i], nil
	}
	return Compat{}, fmt.Errorf(`compat is "%s"; it can be "%s" or empty`, name, strings.Join(CompatNames(), `", "`))
}

// CompatNames returns the values of compat that are not empty.
func CompatNames() []string {
	var names []string
	for _, preset := range Generations()[1:] {
		names = append(names, preset.Name)
	}
	return names
}
