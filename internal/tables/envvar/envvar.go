// Package envvar lists every environment variable that the project reads. The repository rule's environ and
// docs/commands.md are generated from it.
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
	DistroURL        Name = "ROCM_DISTRO_URL"
	DistroHash       Name = "ROCM_DISTRO_HASH"
	DistroLinks      Name = "ROCM_DISTRO_LINKS"

	ActionTargets Name = "AMDGPU_TARGETS"
	HostCompiler  Name = "HOST_COMPILER"

	CUDAVisible      Name = "CUDA_VISIBLE_DEVICES"
	XNACK            Name = "HSA_XNACK"
	LibraryPath      Name = "LD_LIBRARY_PATH"
	Preload          Name = "LD_PRELOAD"
	GlibcTunables    Name = "GLIBC_TUNABLES"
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
func All() []Variable { return all }

var all = []Variable{
	{ROCmPath, Configure, "The root of the install. If it is unset or empty, the install is searched for"},
	{Targets, Configure, "The GPU targets. If it is unset or empty, they are those of this machine's GPUs"},
	{Release, Configure, "The ROCm release, for an install that records none"},
	{Sysfs, Configure, "A directory to read in place of `/sys`"},
	{MultiplePaths, Configure, "More prefixes of the same install, separated by colons (Spack, Nix)"},
	{HIPPath, Configure, "HIP's own prefix. It chooses the install if nothing else does"},
	{HIPClangPath, Configure, "The directory of the clang for device code"},
	{LLVMPath, Configure, "The prefix of the clang for device code, unless `HIP_CLANG_PATH` is set"},
	{HIPDeviceLibPath, Configure, "The directory of the device libraries"},
	{DeviceLibPath, Configure, "The directory of the device libraries, unless `HIP_DEVICE_LIB_PATH` is set"},
	{HIPPlatform, Configure, "A value other than AMD's platform causes a warning"},
	{"HIP_VDI_HOME", Configure, "Has no effect. Only hipcc read it"},
	{HCCTargets, Configure, "The GPU targets, unless `TF_ROCM_AMDGPU_TARGETS` is set"},
	{TargetList, Configure, "A file that lists GPU targets, in place of the install's `bin/target.lst`"},
	{ROCRVisible, Configure, "Limits detection to some GPUs, by index or UUID"},
	{HIPVisible, Configure, "Limits detection to some of the GPUs that `ROCR_VISIBLE_DEVICES` leaves"},
	{Override, Configure, "Overrides the processor of every detected GPU. With `_<node>` after its name, it overrides one GPU"},
	{DXGDetection, Configure, "Passed to `rocminfo` under WSL2; 1 if unset"},
	{Path, Configure, "Where ROCm's tools and the host compiler are looked for"},
	{CondaPrefix, Configure, "A conda environment to search"},
	{VirtualEnv, Configure, "A Python environment to search"},
	{GCCPath, Configure, "The host compiler; `gcc` if unset"},
	{BinutilsPrefix, Configure, "The directory of `ar`, `ld` and the like; `/usr/bin` if unset"},
	{UseClang, Configure, "If it is 1, the host compiler is clang"},
	{ClangPath, Configure, "The host compiler when that is clang; the install's own clang if unset"},
	{Sysroot, Configure, "The sysroot of the C++ toolchain"},
	{"CPATH", Configure, "Adds to the include directories that the compilers report"},
	{"CPLUS_INCLUDE_PATH", Configure, "Like `CPATH`, for C++ only"},
	{CompileAppend, Configure, "Flags appended to each device compile. Also read in actions"},
	{LinkAppend, Configure, "Flags appended to each link that clang does for HIP. Also read in actions"},
	{LinkAppendTypo, Configure, "TensorFlow's spelling of `HIPCC_LINK_FLAGS_APPEND`"},
	{Verbose, Configure, "If it is 1, the compiler driver prints its commands. Also read in actions"},
	{HIPCCVerbose, Configure, "Like `CROSSTOOL_VERBOSE`, for any value but 0"},
	{DistroOS, Configure, "With `ROCM_VERSION`: a [download by name](tensorflow.md#downloads-by-name), of deb packages"},
	{DistroRelease, Configure, "With `OS`: the release of those deb packages"},
	{DistroName, Configure, "A [download by name](tensorflow.md#downloads-by-name)"},

	{"TF_NEED_ROCM", Rule, "If it is exactly 1, ROCm is on. It has no effect outside Linux"},
	{"TF_NEED_CUDA", Rule, "Whether CUDA is on, for `if_gpu_is_configured` and `if_cuda_or_rocm`"},
	{"TF_NEED_SYCL", Rule, "Whether SYCL is on, for `if_gpu_is_configured`"},
	{"TF_ROCM_CONFIG_REPO", Rule, "A repository that is already configured, to copy in place of configuring"},
	{"ROCM_CONFIG_BIN", Rule, "The path of a `rocm_config` to use"},
	{DistroURL, Rule, "The URL of a toolkit's archive to download"},
	{DistroHash, Rule, "The SHA-256 of the archive at `ROCM_DISTRO_URL`; required with it"},
	{DistroLinks, Rule, "Symlinks to create in the unpacked archive, as `target:link`, separated by commas"},
	{"TF_ROCM_RBE_DOCKER_IMAGE", Rule, "The container image of the platform `//rocm:linux_x64`"},
	{"TF_ROCM_RBE_POOL", Rule, "The executor pool of the platform `//rocm:linux_x64`; `default` if unset"},
	{"TF_ROCM_RBE_SINGLE_GPU_POOL", Rule, "The pool that `get_rbe_amdgpu_pool` returns for one GPU; `linux_x64_gpu` if unset"},
	{"TF_ROCM_RBE_MULTI_GPU_POOL", Rule, "The pool that `get_rbe_amdgpu_pool` returns for several GPUs; `linux_x64_multigpu` if unset"},

	{ActionTargets, Action, "The targets of a device compile whose command line names none"},
	{HostCompiler, Action, "Replaces the configured host compiler"},

	{CUDAVisible, Command, "Hides GPUs from the HIP runtime if `HIP_VISIBLE_DEVICES` is unset. Builds ignore it"},
	{XNACK, Command, "The XNACK mode, with which `doctor` and the launcher of tests match code to GPUs"},
	{LibraryPath, Command, "`doctor` searches it as the dynamic loader does"},
	{Preload, Command, "`doctor FILE` loads these libraries before the file's dependencies"},
	{GlibcTunables, Command, "`doctor FILE` reads whether it allows an executable stack"},
	{KernelPackPath, Command, "Kernel packs to use in place of those that a split library names"},
	{KernelPackPrefix, Command, "Kernel packs to use in addition to those that a split library names"},
	{MIOpenCache, Command, "Where MIOpen's kernel cache is"},
	{TensilePath, Command, "Where rocBLAS's kernels are"},
	{LtTensilePath, Command, "Where hipBLASLt's kernels are. `doctor` checks that the path exists"},
	{MIOpenDatabase, Command, "Where MIOpen's databases are. `doctor` checks that the path exists"},
	{ROCmHome, Command, "PyTorch's variable for the install. `doctor` checks that the path exists"},
	{HSAPath, Command, "Read by hipcc. `doctor` checks that the path exists"},
	{HIPLibPath, Command, "Read by hipcc. `doctor` checks that the path exists"},
	{HIPRocclrHome, Command, "Read by hipcc. `doctor` checks that the path exists"},
	{HIPCXX, Command, "CMake's HIP compiler. `doctor` checks that the path exists"},
	{Home, Command, "Holds MIOpen's kernel cache, unless `MIOPEN_CUSTOM_CACHE_DIR` is set"},
	{"USER", Command, "`snapshot` redacts this name, and those in `LOGNAME`, `SUDO_USER` and `HOSTNAME`"},
	{NoColor, Command, "If it is set and not empty, the output has no colour"},
}
