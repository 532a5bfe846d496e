package install

// These are the parts of ROCm, besides the components, whose packages are known.
const (
	ClangPart   = "clang"
	LinkerPart  = "lld"
	BundlerPart = "clang-offload-bundler"
	// ObjcopyPart is a program without which the bundler of clang 16 and later does not start.
	ObjcopyPart  = "llvm-objcopy"
	SPIRVPart    = "llvm-spirv"
	BitcodePart  = "bitcode"
	OpenMPPart   = "openmp"
	EmulatorPart = "emulator"
	// HipBLASCommonPart has the types that hipBLAS and hipBLASLt share, in the include directory of this name.
	HipBLASCommonPart = "hipblas-common"
	// DXGPart is the library through which the runtime reaches a GPU under WSL2.
	DXGPart = "rocdxg"
)

// These are the parts of the operating system whose packages are known.
const (
	CXXCompilerPart = "g++"
	NumberedGCCPart = "g++-N"
	CXXHeadersPart  = "libstdc++-dev"
)

// packages holds the package of one part for each packager, or "" where none is known.
// A # in a name stands for the major version of clang or GCC.
type packages struct {
	// amd is the name in AMD's repositories up to ROCm 7.2. Its rpm ends in -devel in place of -dev.
	amd string
	// theRock is the name after "amdrocm-". A name in theRockGroups also has a -dev package.
	theRock                     string
	debian, fedora, arch, conda string
}

// packageTable has a row for each component and part. docs/limits.md says which names were checked against an index.
var packageTable = []struct {
	part string
	packages
}{
	{HIP, packages{"hip-dev", "runtime", "libamdhip64-dev", "rocm-hip-devel", "hip-runtime-amd", "hip-devel"}},
	{MIOpen, packages{"miopen-hip-dev", "dnn", "libmiopen-dev", "miopen-devel", "miopen-hip", ""}},
	{RocBLAS, packages{"rocblas-dev", "blas", "librocblas-dev", "rocblas-devel", "rocblas", ""}},
	{"hipblas", packages{"hipblas-dev", "blas", "libhipblas-dev", "hipblas-devel", "hipblas", ""}},
	{HipBLASLt, packages{"hipblaslt-dev", "blas", "libhipblaslt-dev", "hipblaslt-devel", "hipblaslt", ""}},
	{"rocrand", packages{"rocrand-dev", "rand", "librocrand-dev", "rocrand-devel", "rocrand", ""}},
	{"hiprand", packages{"hiprand-dev", "rand", "libhiprand-dev", "hiprand-devel", "hiprand", ""}},
	{"rocfft", packages{"rocfft-dev", "fft", "librocfft-dev", "rocfft-devel", "rocfft", "rocfft"}},
	{"hipfft", packages{"hipfft-dev", "fft", "libhipfft-dev", "hipfft-devel", "hipfft", "hipfft"}},
	{"hipsparse", packages{"hipsparse-dev", "sparse", "libhipsparse-dev", "hipsparse-devel", "hipsparse", ""}},
	{"rocsparse", packages{"rocsparse-dev", "sparse", "librocsparse-dev", "rocsparse-devel", "rocsparse", ""}},
	{"hipsolver", packages{"hipsolver-dev", "solver", "libhipsolver-dev", "hipsolver-devel", "hipsolver", ""}},
	{"rocsolver", packages{"rocsolver-dev", "solver", "librocsolver-dev", "rocsolver-devel", "rocsolver", ""}},
	{"rccl", packages{"rccl-dev", "rccl", "librccl-dev", "rccl-devel", "rccl", ""}},
	{"roctracer", packages{"roctracer-dev", "profiler-base", "", "roctracer-devel", "roctracer", ""}},
	{"roctx", packages{"roctracer-dev", "profiler-base", "libroctx-dev", "roctracer-devel", "roctracer", ""}},
	{"rocprofiler_sdk", packages{"rocprofiler-sdk", "profiler-base", "", "", "", ""}},
	{"rocprofiler_sdk_roctx", packages{"rocprofiler-sdk-roctx", "profiler-base", "", "", "", ""}},
	{"rocprofiler_register", packages{"rocprofiler-register", "base", "", "rocprofiler-register-devel", "rocprofiler-register", ""}},
	{"rocprim", packages{"rocprim-dev", "ccl-dev", "librocprim-dev", "rocprim-devel", "rocprim", ""}},
	{"hipcub", packages{"hipcub-dev", "ccl-dev", "libhipcub-dev", "hipcub-devel", "hipcub", ""}},
	{"rocthrust", packages{"rocthrust-dev", "ccl-dev", "librocthrust-dev", "rocthrust-devel", "rocthrust", ""}},
	{"rocwmma", packages{"rocwmma-dev", "ccl-dev", "librocwmma-dev", "rocwmma-devel", "rocwmma", ""}},
	{"composable_kernel", packages{"composablekernel-dev", "ck", "libcomposable-kernel-dev", "composable_kernel-devel", "composable-kernel", ""}},
	{"hipsparselt", packages{"hipsparselt-dev", "blas", "libhipsparselt-dev", "hipsparselt-devel", "hipsparselt", ""}},
	{"hiptensor", packages{amd: "hiptensor-dev", theRock: "hiptensor"}},
	{"rocshmem", packages{amd: "rocshmem-dev", theRock: "rocshmem"}},
	{"hiprtc", packages{"hip-dev", "runtime", "libamdhip64-dev", "rocm-hip-devel", "hip-runtime-amd", "hip-runtime-amd"}},
	{"hsa_runtime", packages{"hsa-rocr-dev", "runtime", "libhsa-runtime-dev", "rocm-runtime-devel", "hsa-rocr", "rocr-runtime"}},
	{"hsakmt", packages{"hsa-rocr-dev", "runtime", "libhsakmt-dev", "rocm-runtime-devel", "hsa-rocr", "rocr-runtime"}},
	{"amd_comgr", packages{"comgr", "runtime", "libamd-comgr-dev", "rocm-comgr-devel", "comgr", "rocm-comgr"}},
	{"rocm_smi", packages{"rocm-smi-lib", "base", "librocm-smi-dev", "rocm-smi-devel", "rocm-smi-lib", "rocm-smi"}},
	{"amdsmi", packages{"amd-smi-lib", "amdsmi", "libamd-smi-dev", "amdsmi-devel", "amdsmi", ""}},
	{"smi", packages{"amd-smi-lib", "amdsmi", "libamd-smi-dev", "amdsmi-devel", "amdsmi", "rocm-smi"}},
	{"hipdnn", packages{theRock: "dnn"}},
	{"hipdnn_frontend", packages{theRock: "dnn"}},
	{"rocm_core", packages{"rocm-core", "base", "librocm-core-dev", "rocm-core-devel", "rocm-core", "rocm-core"}},

	{ClangPart, packages{"rocm-llvm", "llvm", "hipcc", "hipcc", "rocm-llvm", "clangxx=# clang-tools=# compiler-rt=# lld=# llvm-tools=#"}},
	{LinkerPart, packages{"rocm-llvm", "llvm", "lld-#", "rocm-lld", "rocm-llvm", "lld=#"}},
	{BundlerPart, packages{"rocm-llvm", "llvm", "clang-tools-#", "", "rocm-llvm", "clang-tools=#"}},
	{ObjcopyPart, packages{"rocm-llvm", "llvm", "llvm-#", "rocm-llvm", "rocm-llvm", "llvm-tools=#"}},
	{SPIRVPart, packages{"rocm-llvm", "llvm", "llvm-spirv-#", "spirv-llvm-translator-tools", "spirv-llvm-translator", "llvm-spirv=#"}},
	{BitcodePart, packages{"rocm-device-libs", "llvm", "rocm-device-libs-#", "rocm-device-libs", "rocm-device-libs", "rocm-device-libs"}},
	{OpenMPPart, packages{"openmp-extras-dev", "llvm", "libomp-#-dev", "libomp-devel", "rocm-llvm", "llvm-openmp"}},
	{EmulatorPart, packages{theRock: "emulation"}},
	{HipBLASCommonPart, packages{"hipblas-common-dev", "hipblas-common-dev", "libhipblas-common-dev", "hipblas-common-devel", "hipblas-common", ""}},
	{DXGPart, packages{theRock: "runtime"}},

	{CXXCompilerPart, packages{debian: "g++", fedora: "gcc-c++", arch: "gcc"}},
	{NumberedGCCPart, packages{debian: "g++-#", fedora: "gcc#-c++", arch: "gcc#"}},
	{CXXHeadersPart, packages{debian: "libstdc++-#-dev", fedora: "libstdc++-devel", arch: "gcc"}},
}

// systemLibraries are the libraries of the system that ROCm and its compiler need.
var systemLibraries = []struct {
	soname string
	packages
}{
	{"libatomic.so.1", packages{debian: "libatomic1", arch: "gcc-libs", conda: "libgcc"}},
	{"libdrm.so.2", packages{debian: "libdrm2", arch: "libdrm", conda: "libdrm"}},
	{"libdrm_amdgpu.so.1", packages{debian: "libdrm-amdgpu1", arch: "libdrm", conda: "libdrm"}},
	{"libelf.so.1", packages{debian: "libelf1", arch: "libelf", conda: "elfutils"}},
	{"libgfortran.so.5", packages{debian: "libgfortran5", arch: "gcc-libs"}},
	{"libgomp.so.1", packages{debian: "libgomp1", arch: "gcc-libs", conda: "libgomp"}},
	{"libnuma.so.1", packages{debian: "libnuma1", arch: "numactl", conda: "libnuma"}},
	{"libstdc++.so.6", packages{debian: "libstdc++6", arch: "gcc-libs", conda: "libstdcxx"}},
	{"libtinfo.so.6", packages{debian: "libtinfo6", arch: "ncurses", conda: "ncurses"}},
	{"libxml2.so.2", packages{debian: "libxml2", arch: "libxml2-legacy"}},
	{"libxml2.so.16", packages{debian: "libxml2-16", arch: "libxml2", conda: "libxml2-16"}},
	{"libz.so.1", packages{debian: "zlib1g", arch: "zlib", conda: "libzlib"}},
	{"libzstd.so.1", packages{debian: "libzstd1", arch: "zstd", conda: "zstd"}},
}

// theRockGroups are TheRock's packages whose headers are in a separate -dev package. If perTarget is set, the
// kernels are in one package for each GPU target.
var theRockGroups = []struct {
	name      string
	perTarget bool
}{
	{"runtime", false}, {"blas", true}, {"dnn", true}, {"fft", true}, {"rand", true}, {"rccl", true}, {"solver", true}, {"sparse", true},
	{"hiptensor", true}, {"rocshmem", false},
}

// debianUnstable stands for testing and unstable, which have no number.
const debianUnstable = 14

// debianRelease says how a release of Debian differs from the table.
type debianRelease struct {
	number int
	// bitcode is the release's only package of device libraries. It is "" if there is one for each clang.
	bitcode string
	// addedLater lists the packages that only newer releases have, and never those that newer releases lack too.
	addedLater, never string
}

const onlyInExperimental = "librocwmma-dev libcomposable-kernel-dev libhipsparselt-dev"

var debianReleases = []debianRelease{
	{12, "rocm-device-libs", "libmiopen-dev libhipblaslt-dev librocblas-dev libhipblas-dev librocfft-dev libhipfft-dev libhipsolver-dev " +
		"librocsolver-dev librccl-dev libroctx-dev libhipcub-dev libamd-smi-dev librocthrust-dev", "librocm-core-dev " + onlyInExperimental},
	{13, "rocm-device-libs-17", "libmiopen-dev libhipblaslt-dev", "librocm-core-dev " + onlyInExperimental},
	{debianUnstable, "", "", "librocm-core-dev libhsakmt-dev"},
}

func debianReleaseOf(number int) debianRelease {
	for _, row := range debianReleases {
		if row.number == number {
			return row
		}
	}
	return debianRelease{}
}

// firstNumberedBitcode is the first clang whose version is in the name of Debian's device libraries.
const firstNumberedBitcode = 17

// debianClangs gives the clang that Debian builds each series of HIP with.
var debianClangs = []struct{ major, minor, clang int }{{5, 2, 15}, {5, 7, 17}, {6, 4, 21}, {7, 1, 21}, {7, 2, 22}}

func packagesOf(part string) packages {
	for _, row := range packageTable {
		if row.part == part {
			return row.packages
		}
	}
	return packages{}
}

// PackageNames are a part's deb packages. Each is "" where none is known.
type PackageNames struct {
	// AMD is the name in AMD's repositories up to ROCm 7.2, and TheRock what follows "amdrocm-" since.
	AMD, TheRock, Debian string
}

// PackageNamesOf returns the deb packages of a component or a part.
func PackageNamesOf(part string) PackageNames {
	row := packagesOf(part)
	return PackageNames{row.amd, row.theRock, row.debian}
}
