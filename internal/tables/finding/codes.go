package finding

// Code names a kind of finding. Programs match on it, so a code is never renamed or reused.
// Each has an entry in docs/troubleshooting.md.
type Code string

// The install.
const (
	NoInstall        Code = "no-install"
	BadInstall       Code = "bad-install"
	InstallChosen    Code = "install-chosen"
	MixedInstalls    Code = "mixed-installs"
	Unreadable       Code = "unreadable"
	BadLock          Code = "bad-lock"
	BadPath          Code = "bad-path"
	BadVersion       Code = "bad-version"
	NoRelease        Code = "no-release"
	ReleaseUncertain Code = "release-uncertain"
	NoHIPHeaders     Code = "no-hip-headers"
	ComponentsAbsent Code = "components-absent"
	Unsupported      Code = "unsupported"
)

// Compilers and bitcode.
const (
	NoBitcode       Code = "no-bitcode"
	NoCompiler      Code = "no-compiler"
	CompilerFailed  Code = "compiler-failed"
	BitcodeMismatch Code = "bitcode-mismatch"
	CodeObject      Code = "code-object-version"
	BitcodeForXLA   Code = "bitcode-for-xla"
	NoHostCompiler  Code = "no-host-compiler"
)

// GPUs and targets.
const (
	NoTargets      Code = "no-targets"
	BadTarget      Code = "bad-target"
	TargetLeftOut  Code = "target-left-out"
	RuntimeTooOld  Code = "runtime-too-old"
	IntegratedGPU  Code = "integrated-gpu"
	UnknownGPU     Code = "unknown-gpu"
	MasksHideAll   Code = "masks-hide-all"
	Overridden     Code = "overridden"
	BadVariable    Code = "bad-variable"
	BadTargetsFile Code = "bad-targets-file"
)

// The checks that only doctor makes.
const (
	DanglingLink     Code = "dangling-link"
	OtherInstall     Code = "other-install"
	ShadowedLibrary  Code = "shadowed-library"
	CannotLoad       Code = "cannot-load"
	LeftoverLibrary  Code = "leftover-library"
	ForeignClang     Code = "foreign-clang"
	ClangTooNew      Code = "clang-too-new"
	NoCXXHeaders     Code = "no-cxx-headers"
	TwoCXXLibraries  Code = "two-cxx-libraries"
	CXXLibraryTooNew Code = "cxx-library-too-new"
	CXXLibraryTooOld Code = "cxx-library-too-old"
	DeviceMissing    Code = "device-missing"
	DeviceDenied     Code = "device-denied"
	HiddenGPU        Code = "hidden-gpu"
	WSLDetection     Code = "wsl-detection"
	VariableIgnored  Code = "variable-ignored"
	TargetWithoutGPU Code = "target-without-gpu"
	GPUWithoutTarget Code = "gpu-without-target"
	OverrideMismatch Code = "override-mismatch"
	NoKernels        Code = "no-kernels"
	OtherOpenCL      Code = "other-opencl"
	Emulator         Code = "emulator"
	StaleKernelCache Code = "stale-kernel-cache"
	CompileFailed    Code = "compile-failed"
	CrashRepeats     Code = "crash-repeats"
	CrashOnce        Code = "crash-once"
	BadFile          Code = "bad-file"
	NoDeviceCode     Code = "no-device-code"
	NoCodeForGPU     Code = "no-code-for-gpu"
)
