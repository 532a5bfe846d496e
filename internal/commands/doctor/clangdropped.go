package doctor

import "rules_rocm/internal/format/version"

// droppedName is a name that a header of HIP uses, and that clang once defined or declared.
type droppedName struct {
	name string
	// header is the file in hip/amd_detail that uses the name, and included is the public header that then fails.
	header, included string
	// since is the first clang without it.
	since int
	// before is the first HIP release that is not known to use the name.
	before version.Version
	// value is a macro definition that restores the name. It is "" if too many similar names are missing with it.
	value string
}

// droppedNames returns the table. Its rows were found with clang 23 and the headers of HIP 5.2, 6.4 and 7.2.
func droppedNames() []droppedName {
	const (
		warp, device, runtime = "amd_warp_functions.h", "amd_device_functions.h", "hip_runtime.h"
		// Only a wave32 target has this builtin, so one definition is right for every target.
		wavefrontSize = "(__has_builtin(__builtin_amdgcn_ballot_w32)?32:64)"
	)
	hip70, hip73 := version.Version{Major: 7}, version.Version{Major: 7, Minor: 3}
	return []droppedName{
		{"__AMDGCN_WAVEFRONT_SIZE", warp, runtime, 22, hip70, wavefrontSize},
		{"__ocml_ceil_f64", device, runtime, 23, hip73, "__builtin_ceil"},
		{"__ocml_floor_f64", device, runtime, 23, hip73, "__builtin_floor"},
		{"__ocml_rint_f64", device, runtime, 23, hip73, "__builtin_rint"},
		{"__ockl_fdot2", "amd_hip_fp16.h", "hip_fp16.h", 23, hip73, ""},
		{"__ocml_exp_f32", "amd_hip_bf16.h", "hip_bf16.h", 23, hip73, ""},
	}
}

// droppedLibrary is a device library that clang once linked by default, and that an older ROCm needs.
type droppedLibrary struct {
	// library is the file to link, without its suffix, and symbol is what is undefined without it.
	library, symbol string
	// lastLLVM is the newest LLVM whose ocml is known to refer to the symbol, or 0 if a header does.
	lastLLVM int
	// header is the file of hip/amd_detail that refers to it, or "". No header of HIP 7 does.
	header string
}

func droppedLibraries() []droppedLibrary {
	return []droppedLibrary{
		{library: "hip", symbol: "__atomic_work_item_fence", header: "amd_device_functions.h"},
		{library: "oclc_daz_opt_off", symbol: "__oclc_daz_opt", lastLLVM: 15},
		{library: "oclc_correctly_rounded_sqrt_on", symbol: "__oclc_correctly_rounded_sqrt32", lastLLVM: 19},
	}
}
