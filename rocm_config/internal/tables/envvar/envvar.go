// Package envvar lists every environment variable that the project reads. The repository rule's environ and
// docs/variables.md are generated from it.
package envvar

// Name is the name of a variable.
type Name string

// These are the variables that Go code reads. The table below says what each means.
const (
	ROCmPath         Name = "ROCM_PATH"
	Targets          Name = "TF_ROCM_AMDGPU_TARGETS"
	Release          Name = "ROCM_CONFIG_VERSION"
	Sysfs            Name = "ROCM_CONFIG_SYSFS"
	MultiplePaths    Name = "TF_ROCM_MULTIPLE_PATHS"
	HIPPath          Name = "HIP_PATH"
	HIPClangPath     Name = "HIP_CLANG_PATH"
	LLVMPath         Name = "LLVM_PATH"
	HIPDeviceLibPath Name = "HIP_DEVICE_LIB_PATH"
	DeviceLibPath    Name = "DEVICE_LIB_PATH"
	HIPPlatform      Name = "HIP_PLATFORM"
	HCCTargets       Name = "HCC_AMDGPU_TARGET"
	TargetList       Name = "ROCM_TARGET_LST"
	ROCRVisible      Name = "ROCR_VISIBLE_DEVICES"
	HIPVisible       Name = "HIP_VISIBLE_DEVICES"
	Override         Name = "HSA_OVERRIDE_GFX_VERSION"
	DXGDetection     Name = "HSA_ENABLE_DXG_DETECTION"
	Path             Name = "PATH"
	CondaPrefix      Name = "CONDA_PREFIX"
	VirtualEnv       Name = "VIRTUAL_ENV"
	GCCPath          Name = "GCC_HOST_COMPILER_PATH"
	BinutilsPrefix   Name = "GCC_HOST_COMPILER_PREFIX"
	UseClang         Name = "TF_ROCM_CLANG"
	ClangPath        Name = "CLANG_COMPILER_PATH"
	Sysroot          Name = "TF_SYSROOT"
	CompileAppend    Name = "HIPCC_COMPILE_FLAGS_APPEND"
	LinkAppend       Name = "HIPCC_LINK_FLAGS_APPEND"
	LinkAppendTypo   Name = "HIPPCC_LINK_FLAGS_APPEND"
	Verbose          Name = "CROSSTOOL_VERBOSE"
	HIPCCVerbose     Name = "HIPCC_VERBOSE"
	DistroOS         Name = "OS"
	DistroRelease    Name = "ROCM_VERSION"
	DistroName       Name = "ROCM_DISTRO_VERSION"

	ActionTargets Name = "AMDGPU_TARGETS"
	HostCompiler  Name = "HOST_COMPILER"

	CUDAVisible      Name = "CUDA_VISIBLE_DEVICES"
	XNACK            Name = "HSA_XNACK"
	LibraryPath      Name = "LD_LIBRARY_PATH"
	Preload          Name = "LD_PRELOAD"
	KernelPackPath   Name = "ROCM_KPACK_PATH"
	KernelPackPrefix Name = "ROCM_KPACK_PATH_PREFIX"
	MIOpenCache      Name = "MIOPEN_CUSTOM_CACHE_DIR"
	TensilePath      Name = "ROCBLAS_TENSILE_LIBPATH"
	LtTensilePath    Name = "HIPBLASLT_TENSILE_LIBPATH"
	MIOpenDatabase   Name = "MIOPEN_SYSTEM_DB_PATH"
	ROCmHome         Name = "ROCM_HOME"
	HSAPath          Name = "HSA_PATH"
	HIPLibPath       Name = "HIP_LIB_PATH"
	HIPRocclrHome    Name = "HIP_ROCCLR_HOME"
	HIPCXX           Name = "HIPCXX"
	Home             Name = "HOME"
	NoColor          Name = "NO_COLOR"
)

// Reader says which part of the project reads a variable, and so whether a change makes Bazel configure
// again.
type Reader uint8

const (
	// Configure variables are read by rocm_config when it configures.
	Configure Reader = iota
	// Rule variables are read by the repository rules themselves.
	Rule
	// Action variables are read by the compiler driver, in each action.
	Action
	// Command variables matter only to doctor and the terminal.
	Command
)

// Variable is one row of the list.
type Variable struct {
	Name    Name
	Reader  Reader
	Meaning string
}

// All returns every variable.
func All() []Variable { return all[:] }

var all = [...]Variable{
	{ROCmPath, Configure, "The install. Unset or empty: search"},
	{Targets, Configure, "The targets. Unset or empty: detect"},
	{Release, Configure, "The release, for an install that records none"},
	{Sysfs, Configure, "A directory that stands for `/sys`"},
	{MultiplePaths, Configure, "More prefixes of the same install, separated by colons (Spack, Nix)"},
	{HIPPath, Configure, "HIP's own prefix. Names the install when nothing else does"},
	{HIPClangPath, Configure, "The directory of the clang for device code"},
	{LLVMPath, Configure, "The prefix of that clang, unless `HIP_CLANG_PATH` is set"},
	{HIPDeviceLibPath, Configure, "The bitcode directory"},
	{DeviceLibPath, Configure, "The same, unless `HIP_DEVICE_LIB_PATH` is set"},
	{HIPPlatform, Configure, "Anything but AMD's platform gets a warning"},
	{"HIP_VDI_HOME", Configure, "No effect: only hipcc read it"},
	{HCCTargets, Configure, "The targets, unless `TF_ROCM_AMDGPU_TARGETS` is set"},
	{TargetList, Configure, "A file of targets, in place of the install's `bin/target.lst`"},
	{ROCRVisible, Configure, "Narrows the detected GPUs, by index or UUID"},
	{HIPVisible, Configure, "Narrows them further"},
	{Override, Configure, "Renames the detected GPUs; with `_<node>` appended, one of them"},
	{DXGDetection, Configure, "Passed to `rocminfo` under WSL2; 1 if unset"},
	{Path, Configure, "Where ROCm's tools and the host compiler are looked for"},
	{CondaPrefix, Configure, "A conda environment to search"},
	{VirtualEnv, Configure, "A Python environment to search"},
	{GCCPath, Configure, "The host compiler; `gcc` if unset"},
	{BinutilsPrefix, Configure, "The directory of `ar`, `ld` and the like; `/usr/bin` if unset"},
	{UseClang, Configure, "1: the host compiler is clang"},
	{ClangPath, Configure, "That clang; the install's own if unset"},
	{Sysroot, Configure, "The sysroot of the C++ toolchain"},
	{"CPATH", Configure, "Read by the compilers when they are asked for their include directories"},
	{"CPLUS_INCLUDE_PATH", Configure, "Likewise"},
	{CompileAppend, Configure, "Flags appended to each device compile. Also read in actions"},
	{LinkAppend, Configure, "Flags appended to each link that clang does for HIP. Also read in actions"},
	{LinkAppendTypo, Configure, "TensorFlow's spelling of the last"},
	{Verbose, Configure, "1: the driver prints its commands. Also read in actions"},
	{HIPCCVerbose, Configure, "The same, for any value but 0"},
	{DistroOS, Configure, "With `ROCM_VERSION`: a [download by name](remote.md#downloads-by-name), of deb packages"},
	{DistroRelease, Configure, "See `OS`"},
	{DistroName, Configure, "A [download by name](remote.md#downloads-by-name)"},

	{"TF_NEED_ROCM", Rule, "Exactly 1 turns ROCm on, on Linux"},
	{"TF_NEED_CUDA", Rule, "Feeds `if_gpu_is_configured` and `if_cuda_or_rocm`"},
	{"TF_NEED_SYCL", Rule, "Feeds `if_gpu_is_configured`"},
	{"TF_ROCM_CONFIG_REPO", Rule, "A configured repository to copy"},
	{"ROCM_CONFIG_BIN", Rule, "The path of a `rocm_config` to use"},
	{"ROCM_DISTRO_URL", Rule, "An archive of a toolkit to download"},
	{"ROCM_DISTRO_HASH", Rule, "Its SHA-256; required"},
	{"ROCM_DISTRO_LINKS", Rule, "Links to make in it: `target:link`, separated by commas"},
	{"TF_ROCM_RBE_DOCKER_IMAGE", Rule, "The image of `//rocm:linux_x64`"},
	{"TF_ROCM_RBE_POOL", Rule, "Its pool; `default` if unset"},
	{"TF_ROCM_RBE_SINGLE_GPU_POOL", Rule, "For `get_rbe_amdgpu_pool`; `linux_x64_gpu` if unset"},
	{"TF_ROCM_RBE_MULTI_GPU_POOL", Rule, "Likewise; `linux_x64_multigpu` if unset"},

	{ActionTargets, Action, "The targets of a device compile whose command line names none"},
	{HostCompiler, Action, "Replaces the configured host compiler"},

	{CUDAVisible, Command, "HIP obeys it when `HIP_VISIBLE_DEVICES` is unset. Builds do not"},
	{XNACK, Command, "Checked for its form, and used to match code to GPUs"},
	{LibraryPath, Command, "Searched as the loader searches it"},
	{Preload, Command, "Loaded before the needs of a `FILE`"},
	{KernelPackPath, Command, "Kernel packs to use in place of those that a split library names"},
	{KernelPackPrefix, Command, "Kernel packs to use beside those"},
	{MIOpenCache, Command, "Where MIOpen's kernel cache is"},
	{TensilePath, Command, "Where rocBLAS's kernels are"},
	{LtTensilePath, Command, "Where hipBLASLt's kernels are. It must exist"},
	{MIOpenDatabase, Command, "Where MIOpen's databases are. It must exist"},
	{ROCmHome, Command, "PyTorch's name for the install. It must exist"},
	{HSAPath, Command, "Read by hipcc. It must exist"},
	{HIPLibPath, Command, "Likewise"},
	{HIPRocclrHome, Command, "Likewise"},
	{HIPCXX, Command, "CMake's HIP compiler. It must exist"},
	{Home, Command, "Where MIOpen's kernel cache is, unless a variable names it"},
	{"USER", Command, "With `LOGNAME`, `SUDO_USER` and `HOSTNAME`: names that `snapshot` takes out"},
	{NoColor, Command, "Set and not empty: no colour"},
}
