package config

import "rules_rocm/rocm_config/internal/version"

// Compat holds the few behaviours in which generations of TensorFlow's rules conflict.
// The zero value suits any other project.
type Compat struct {
	Name string
	// RunfilesOnly are the components whose targets ship their library without linking it.
	RunfilesOnly []string
	// RunfilesRoot is the directory of //rocm in which they are shipped, if not rocm_dist.
	RunfilesRoot string
	// HideHipBLASLt keeps if_rocm_hipblaslt false: sources behind it never built in that generation.
	HideHipBLASLt bool
	// Defines go to everything that uses rocm_headers.
	Defines []string
	// OnlyChosenKernels leaves other GPUs' kernel files out of the runfiles.
	OnlyChosenKernels bool
	// Dialect is the C++ standard of host code, if not c++17.
	Dialect string
	// HostClang makes clang the host compiler without TF_ROCM_CLANG.
	HostClang bool
	// Oldest is the oldest release that the header lets compile.
	Oldest version.Version
}

// Generations returns the values of compat.
func Generations() []Compat {
	return []Compat{
		{},
		{Name: "tf2.15", RunfilesOnly: []string{"roctracer"}, RunfilesRoot: "rocm", HideHipBLASLt: true, Dialect: "c++14"},
		{Name: "2025", RunfilesOnly: []string{"rocblas", "miopen", "hipblaslt", "roctracer"}},
		{
			Name: "2026", Defines: []string{"MIOPEN_BETA_API=1", "__HIP_DISABLE_CPP_FUNCTIONS__"},
			OnlyChosenKernels: true, HostClang: true, Oldest: version.Version{Major: 7, Minor: 1},
		},
	}
}

// CompatNames returns the values of compat that are not empty.
func CompatNames() []string {
	var names []string
	for _, generation := range Generations() {
		if generation.Name != "" {
			names = append(names, generation.Name)
		}
	}
	return names
}
