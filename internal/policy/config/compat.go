package config

import (
	"fmt"
	"slices"
	"strings"

	"rules_rocm/internal/facts/install"
	"rules_rocm/internal/facts/xlatree"
	"rules_rocm/internal/format/version"
)

// Compat holds the behaviours that exist only because some release of TensorFlow or XLA expects them. The zero value
// has none.
type Compat struct {
	// Name is the value of the compat attribute. It appears in messages, and no code branches on it.
	Name string

	// Defines are the defines of rocm_headers.
	Defines []string
	// BareIncludes are the components whose header directory rocm_headers adds to the include path, so that "rocrand.h"
	// finds "rocrand/rocrand.h".
	BareIncludes []string
	// BareIncludesOf maps a component to the header directories that its target adds in the same way.
	BareIncludesOf map[string][]string
	// DepsOf maps a component to additional deps of its target.
	DepsOf map[string][]string
	// Umbrella lists the deps of the target :rocm. A component that the release does not have yet is left out.
	Umbrella []string
	// HideHipBLASLt keeps if_rocm_hipblaslt false, for a TensorFlow whose hipBLASLt sources do not compile.
	HideHipBLASLt bool

	// RunfilesOnly are the components whose library is put in the runfiles but not linked, because XLA opens it with
	// dlopen.
	RunfilesOnly []string
	// RunfilesRoot is the directory in //rocm that holds the libraries' runfiles. "" means rocm_dist.
	RunfilesRoot string
	// OnlyChosenKernels keeps the libraries' kernel files for GPUs that are not targets out of the runfiles.
	OnlyChosenKernels bool
	// KernelsFollowTargets leaves that choice to analysis, so that it follows the targets flag and each rule's own targets.
	KernelsFollowTargets bool
	// BitcodeInRunfiles ships a downloaded toolkit's bitcode with HIP, because XLA reads it at run time.
	BitcodeInRunfiles bool
	// WarnOfBitcodeForXLA raises the note that XLA will not find the bitcode to a warning.
	WarnOfBitcodeForXLA bool
	// XLAIgnoresDeviceLibPath is set for an XLA that finds the bitcode only through ROCM_PATH.
	XLAIgnoresDeviceLibPath bool
	// XLAEmbedsBitcode is set for an XLA that carries its own bitcode, and looks for none.
	XLAEmbedsBitcode bool
	// LibdrmHeaders is the label of the workspace's copy of libdrm's headers, which is used if the install has none.
	LibdrmHeaders string

	// Dialect is the value of -std for host code. "" means c++17.
	Dialect string
	// HostClang makes clang the host compiler without TF_ROCM_CLANG.
	HostClang bool
	// OldestROCm is the release below which rocm_config.h stops the build with #error.
	OldestROCm version.Version

	// overridden lists the behaviours that Set has changed.
	overridden []xlatree.Behaviour
}

// Newer releases of XLA define these macros for every target that uses ROCm's headers.
const (
	miopenBetaAPI       = "MIOPEN_BETA_API=1"
	disableCppFunctions = "__HIP_DISABLE_CPP_FUNCTIONS__"
)

// commonCompat returns the behaviours that every TensorFlow expects and that harm no other project.
func commonCompat() Compat {
	return Compat{
		Defines:           []string{"__HIP_PLATFORM_HCC__"},
		BareIncludes:      []string{"rocrand", "roctracer"},
		BareIncludesOf:    map[string][]string{"rocprim": {"rocprim", "hipcub"}},
		Umbrella:          []string{install.HIP, "hipblas", "hipfft", "hiprand", "hipsolver", "hipsparse", install.MIOpen, install.RocBLAS, "rocsolver"},
		BitcodeInRunfiles: true,
	}
}

// tensorFlowCompat returns what all the named presets start from.
func tensorFlowCompat(name string) Compat {
	c := commonCompat()
	c.Name, c.DepsOf, c.WarnOfBitcodeForXLA = name, map[string][]string{"rocprim": {"hipcub"}}, true
	return c
}

// CompatPresets returns every preset. The first has no name, and is the default for projects other than TensorFlow and
// XLA.
func CompatPresets() []Compat {
	tf215 := tensorFlowCompat("tf2.15")
	tf215.RunfilesOnly, tf215.RunfilesRoot = []string{"roctracer"}, "rocm"
	tf215.HideHipBLASLt, tf215.XLAIgnoresDeviceLibPath, tf215.Dialect = true, true, "c++14"

	of2025 := tensorFlowCompat("2025")
	of2025.RunfilesOnly = []string{install.RocBLAS, install.MIOpen, install.HipBLASLt, "roctracer"}

	of2026 := tensorFlowCompat("2026")
	of2026.Defines = append(of2026.Defines, miopenBetaAPI, disableCppFunctions)
	of2026.OnlyChosenKernels, of2026.HostClang, of2026.OldestROCm = true, true, version.Version{Major: 7, Minor: 1}

	plain := commonCompat()
	plain.KernelsFollowTargets = true

	return []Compat{plain, tf215, of2025, of2026}
}

// CompatNamed returns the preset for a value of the compat attribute.
func CompatNamed(name string) (Compat, error) {
	presets := CompatPresets()
	if i := slices.IndexFunc(presets, func(c Compat) bool { return c.Name == name }); i >= 0 {
		return presets[i], nil
	}
	return Compat{}, fmt.Errorf(`compat is "%s"; it can be "%s" or empty`, name, strings.Join(CompatNames(), `", "`))
}

// CompatNames returns the values of compat that are not empty.
func CompatNames() []string {
	var names []string
	for _, preset := range CompatPresets()[1:] {
		names = append(names, preset.Name)
	}
	return names
}
