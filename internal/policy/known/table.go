package known

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"rules_rocm/internal/tables/finding"
)

var compressedBundle = Row{
	Severity: finding.Warning,
	Code:     finding.RuntimeTooOld,
	Source:   "https://github.com/ROCm/clr/pull/75",
	holds:    func(f Facts) bool { return f.HasCompressedBundle && f.hipIsBefore(6, 2) },
	describe: func(f Facts) (string, string) {
		return fmt.Sprintf("%s has compressed device code, which HIP %s cannot unpack: that came with ROCm 6.2", f.Subject, f.HIP),
			"run it on ROCm 6.2 or later, or build it without --offload-compress"
	},
}

const useLibstdcxx = `use libstdc++; with toolchains_llvm, that is stdlib = {"": "stdc++"}`

var table = []Row{
	compressedBundle,
	{
		Severity: finding.Warning,
		Code:     finding.RuntimeTooOld,
		Source:   "https://llvm.org/docs/AMDGPUUsage.html#generic-processor-versioning",
		holds:    func(f Facts) bool { return len(f.PortableTargets) > 0 && f.hipIsBefore(6, 4) },
		describe: func(f Facts) (string, string) {
			what := fmt.Sprintf("HIP loads code for %s from ROCm 6.4, and this is HIP %s: %s will find no kernel", strings.Join(f.PortableTargets, ", "), f.HIP, f.Subject)
			return what, "run on ROCm 6.4 or later, or name the processors: " + cmp.Or(strings.Join(f.Processors, ","), "native")
		},
	},
	{
		Severity: finding.Note,
		Code:     finding.RuntimeTooOld,
		Source:   "https://rocm.docs.amd.com/projects/install-on-linux/en/latest/install/3rd-party/pytorch-install.html#troubleshooting",
		holds:    func(f Facts) bool { return f.HasBundleForOthers && f.hipIsBefore(6, 0) },
		describe: func(f Facts) (string, string) {
			return fmt.Sprintf("%s has a library for other GPUs only, and HIP %s may then stop with hipErrorNoBinaryForGpu", f.Subject, f.HIP),
				"run it on ROCm 6 or later, or build it for this GPU's family alone"
		},
	},
	{
		// A Linux that has cwsr_size also checks a queue against gfx1151's true number of registers.
		Severity: finding.Warning,
		Code:     finding.RuntimeTooOld,
		Source:   "https://github.com/ROCm/TheRock/issues/2991",
		holds:    func(f Facts) bool { return slices.Contains(f.GPUsWithSaveArea, "gfx1151") && f.hipIsBefore(7, 2) },
		describe: func(f Facts) (string, string) {
			return fmt.Sprintf("the runtime of HIP %s and this Linux disagree on the registers of gfx1151, so programs may crash or hang", f.HIP),
				"use ROCm 7.2 or later; of the preview releases, 7.11 or later"
		},
	},
	{
		Severity: finding.Note,
		Code:     finding.CXXLibraryTooNew,
		Source:   "https://github.com/ROCm/rocm-systems/issues/9897",
		holds:    func(f Facts) bool { return f.NoinlineMacro != "" && f.NoinlineAttribute != "" },
		describe: func(f Facts) (string, string) {
			return fmt.Sprintf("%s defines __noinline__, so C++ that includes %s after HIP's headers fails from C++20 on", f.NoinlineMacro, f.NoinlineAttribute),
				"include <format> first, before HIP's headers. <chrono> includes it too"
		},
	},
	{
		Severity: finding.Warning,
		Code:     finding.CannotLoad,
		Source:   "https://github.com/AUTOMATIC1111/stable-diffusion-webui/issues/17051",
		holds: func(f Facts) bool {
			return f.ExecutableStackLibrary != "" && slices.Contains(f.GlibcVersions, "GLIBC_2.41")
		},
		describe: func(f Facts) (string, string) {
			return fmt.Sprintf("dlopen refuses %s: %s asks for an executable stack, and this is glibc 2.41 or later", f.Subject, f.ExecutableStackLibrary),
				"link that library with -z noexecstack, or run patchelf --clear-execstack on it; or set GLIBC_TUNABLES=glibc.rtld.execstack=2"
		},
	},
	{
		Severity: finding.Error,
		Code:     finding.CXXLibraryTooNew,
		Source:   "https://github.com/ROCm/clr/issues/100",
		holds:    printed("amd_math_functions.h", "'__numeric_type'"),
		describe: always("the headers of HIP before 7.0 need a private name of libc++, which libc++ 19 has dropped", useLibstdcxx+". Or use ROCm 7"),
	},
	{
		Severity: finding.Error,
		Code:     finding.CXXLibraryTooNew,
		Source:   "https://libcxx.llvm.org/#platform-and-compiler-support",
		holds:    printed("Libc++ only supports Clang"),
		describe: always("the C++ toolchain's libc++ is too new for ROCm's clang", useLibstdcxx+". Or use a libc++ of the age of that clang"),
	},
	{
		Severity: finding.Error,
		Code:     finding.NoCompiler,
		Source:   "https://clang.llvm.org/docs/ClangOffloadBundler.html",
		holds:    printed("unable to find 'llvm-objcopy'"),
		describe: always("clang-offload-bundler needs llvm-objcopy beside it",
			"install the package with LLVM's tools, which on Debian is llvm-N. For a lock, run rocm_lock --output FILE again"),
	},
}
