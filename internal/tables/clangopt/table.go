package clangopt

// A form says where an option's value stands.
type form int

const (
	// flag has no value.
	flag form = iota
	// prefix is the start of a word, whose rest is the value, as in -O2.
	prefix
	// separate has its value in the next word, or after "=".
	separate
	// joinedOrSeparate has its value in the rest of the word, or else in the next word, as in -Idir and -I dir.
	joinedOrSeparate
	// joinedAndSeparate is the start of a word, and has its value in the next word, as in -Xarch_host -O2.
	joinedAndSeparate
)

type row struct {
	form   form
	traits Trait
	names  []string
}

// table has the options of gcc, clang and cc1 that the rules must understand. The longest name that fits a word wins.
var table = []row{
	// Outputs and languages.
	{flag, StopsBeforeLink | Dropped | BuildOnly, []string{"-c"}},
	{flag, StopsBeforeLink | Dropped | Reserved, []string{"-S", "-E"}},
	{flag, StopsBeforeLink | Reserved, []string{"-M", "-MM", "-fsyntax-only", "--genco", "--cuda-device-only"}},
	{flag, StopsBeforeLink | Reserved | Dropped, []string{"--offload-device-only"}},
	{flag, Reserved, []string{"--cuda-host-only", "--offload-host-only", "-emit-llvm"}},
	{separate, Dropped | BuildOnly | PerSource, []string{"-o"}},
	{joinedOrSeparate, Dropped | PerSource, []string{"-x"}},
	{flag, Dropped | BuildOnly | FrontEndOnly, []string{"-MD", "-MMD", "-MP", "-sys-header-deps"}},
	{joinedOrSeparate, Dropped | BuildOnly | FrontEndOnly, []string{"-MF", "-MT", "-MQ", "-MJ", "-dependency-file"}},
	{prefix, Dropped | BuildOnly, []string{"-frandom-seed"}},
	{prefix, Dropped, []string{"-fdump-", "-fwhole-program", "-fthin", "-fsplit-lto-unit", "-ffat-lto-objects", "-fno-lto"}},
	{prefix, Dropped | NoPlainObject, []string{"-flto", "-gsplit-dwarf", "-save-temps", "--save-temps"}},
	{separate, Dropped | SingleStage, []string{"--serialize-diagnostics", "-serialize-diagnostic-file"}},
	// One object serves programs and shared libraries.
	{flag, Dropped, []string{"-fPIC", "-fpic", "-fPIE", "-fpie", "-fno-PIC", "-fno-pic", "-fno-PIE", "-fno-pie"}},

	// GPU targets and HIP.
	{separate, NamesTargets | Reserved | Dropped, []string{"--offload-arch"}},
	{separate, RemovesTargets | Reserved | Dropped, []string{"--no-offload-arch"}},
	{flag, Reserved | Dropped | NoPrecompile, []string{"-fgpu-rdc", "-fno-gpu-rdc"}},
	{prefix, Bundling | Dropped, []string{"--offload-compress", "--no-offload-compress"}},
	{prefix, Dropped, []string{"--offload-", "--rocm-", "--hip-"}},
	{prefix, BuildOnly | FrontEndOnly | PerSource, []string{"-cuid="}},
	{flag, NoRuntimeHeader, []string{"-nogpuinc", "-nocudainc"}},
	{flag, Ours | NoRuntimeHeader, []string{NoRuntimeInclude}},
	{flag, Ours, []string{DryRun, Log}},

	// The preprocessor.
	{joinedOrSeparate, Macro | Untried | FrontEndOnly, []string{"-D", "-U"}},
	{joinedOrSeparate, SearchDir | Untried | FrontEndOnly, []string{"-I", "-iquote"}},
	{joinedOrSeparate, SearchDir | SystemDir | FrontEndOnly, []string{"-isystem", "-cxx-isystem", "-idirafter"}},
	{joinedOrSeparate, SearchDir | SystemDir | ChoosesLibrary, []string{"-stdlib++-isystem"}},
	{separate, SearchDir | SystemDir | BuiltInDir | FrontEndOnly, []string{"-internal-isystem", "-internal-externc-isystem"}},
	{joinedOrSeparate, ForcedInclude | Untried | FrontEndOnly, []string{"-include"}},
	{joinedOrSeparate, ForcedInclude | Untried | FrontEndOnly | NoPrecompile, []string{"-imacros", "-include-pch"}},
	{prefix, Untried, []string{"-Wp,"}},
	{separate, Untried, []string{"-Xpreprocessor"}},
	{joinedOrSeparate, Untried | ChoosesLibrary | FrontEndOnly, []string{"--sysroot", "-isysroot"}},
	{joinedOrSeparate, FrontEndOnly | NoPrecompile, []string{
		"-iprefix", "-iwithprefix", "-iwithprefixbefore", "-iwithsysroot", "-isystem-after", "-ivfsoverlay", "-F", "--embed-dir",
	}},
	{prefix, FrontEndOnly | NoPrecompile, []string{"-fmacro-prefix-map="}},
	{prefix, Dropped | FrontEndOnly | NoPrecompile, []string{"-fmodule"}},
	{prefix, Dropped | FrontEndOnly | NoPrecompile | BuildOnly, []string{
		"-fmodule-name=", "-fmodule-map-file", "-fmodules-decluse", "-fmodules-strict-decluse",
	}},

	// Diagnostics.
	{prefix, Warning | FrontEndOnly, []string{"-W", "-pedantic"}},
	{flag, Warning | FrontEndOnly | Untried, []string{"-w"}},
	{prefix, FrontEndOnly | NoPrecompile, []string{"-Wsystem-headers"}},
	{prefix, 0, []string{"-Wl,"}},

	// The language, the target and the C++ library.
	{separate, Replaced | SameInEveryPass | FrontEndOnly, []string{"-std"}},
	{flag, Replaced | SameInEveryPass, []string{"-ansi"}},
	{separate, Replaced | ChoosesLibrary | SameInEveryPass, []string{"--target"}},
	{separate, Essential | SameInEveryPass, []string{"-stdlib"}},
	{prefix, Replaced | ChoosesLibrary, []string{"--gcc-"}},
	{flag, Replaced | ChoosesLibrary, []string{"-nostdinc", "-nostdinc++", "-nostdlibinc", "--no-standard-includes"}},
	{flag, Replaced, []string{"-nobuiltininc", "-no-canonical-prefixes", "-pipe"}},
	{flag, Replaced | GCCOnly, []string{"-fno-canonical-system-headers", "-pass-exit-codes"}},
	{joinedOrSeparate, Replaced, []string{"-B", "-specs", "--specs"}},
	{separate, Replaced | FrontEndOnly, []string{"-resource-dir"}},
	{prefix, Replaced | OptionFile, []string{"--config"}},
	{prefix, OptionFile, []string{"@"}},
	{flag, Replaced, []string{"-fabi-version=0"}}, // gcc's default
	{prefix, Essential | SameInEveryPass, []string{
		"-fshort-enums", "-fshort-wchar", "-fpack-struct", "-funsigned-bitfields", "-fsso-struct=", "-fexec-charset=", "-fwide-exec-charset=",
		"-finput-charset=", "-fabi-version=", "-fc++-abi=", "-fclang-abi-compat=", "-fexperimental-relative-c++-abi-vtables",
		"-m32", "-mx32", "-mms-bitfields", "-malign-double", "-mlong-double-",
	}},
	{flag, SameInEveryPass, []string{
		"-fno-short-enums", "-fno-short-wchar", "-fno-pack-struct", "-mno-ms-bitfields", "-funsigned-char", "-fno-unsigned-char",
		"-fsigned-char", "-fno-signed-char", "-fchar8_t", "-fno-char8_t",
	}},
	{prefix, Essential, []string{"-fsingle-precision-constant", "-fleading-underscore", "-fwrapv", "-fvtable-verify="}},

	// Code generation.
	{prefix, EssentialForHost | DeviceLink, []string{"-O"}},
	{prefix, DeviceLink, []string{"-m"}},
	{separate, DeviceLink, []string{"-mllvm", "-Xoffload-linker"}},
	{prefix, EssentialForHost, []string{
		"-march=", "-mcpu=", "-mabi=", "-mfloat-abi=", "-mcmodel=", "-mbranch-protection=", "-mindirect-branch=", "-mfunction-return=",
		"-fpcc-struct-return", "-freg-struct-return", "-ftrapv", "-finstrument-functions",
	}},
	{flag, EssentialForHost, []string{"-pg"}},
	{prefix, EssentialForHost | SingleStage, []string{"-fsanitize=", "-fopenmp"}},
	{prefix, EssentialForHost | Hardening, []string{"-fstack-protector", "-fcf-protection"}},
	{prefix, HostTuning, []string{
		"-fsanitize", "-fno-sanitize", "-fno-openmp", "-fno-stack-protector", "-fstack-clash-protection", "-ffunction-sections",
		"-fdata-sections", "-mtune=", "-fomit-frame-pointer", "-fno-omit-frame-pointer", "-momit-leaf-frame-pointer",
		"-mno-omit-leaf-frame-pointer", "-fno-optimize-sibling-calls", "-fasynchronous-unwind-tables", "-fno-asynchronous-unwind-tables",
		"-funwind-tables", "-fno-unwind-tables", "-fno-plt", "-ftls-model=", "-fno-inline", "-finline", "-Wa,",
	}},
	{separate, HostTuning, []string{"-Xassembler", "--param"}},
	{prefix, Instrumentation | SingleStage, []string{
		"--coverage", "-ftest-coverage", "-fcoverage-mapping", "-fcoverage-mcdc", "-fprofile-", "-fcs-profile-", "-fauto-profile",
		"-fbranch-probabilities", "-coverage-",
	}},
	{prefix, Instrumentation | FrontEndOnly, []string{"-fcoverage-"}},

	// Options of cc1 that only its front end reads.
	{separate, FrontEndOnly, []string{"-mlink-builtin-bitcode", "-mlink-bitcode-file"}},
	{separate, FrontEndOnly | PerSource, []string{"-main-file-name", "-fcuda-include-gpubinary", "-foffload-include-binary"}},
	{separate, PerSource, []string{"-dwarf-debug-flags", "-record-command-line", "-dumpdir"}},
	{prefix, FrontEndOnly, []string{"--gpu-max-threads-per-block=", "-fgpu-allow-device-init"}},

	// The back end takes these from the language's options, which cc1 does not parse when it reads bitcode.
	{prefix, SingleStage, []string{
		"-ffast-math", "-funsafe-math-optimizations", "-menable-", "-mreassociate", "-freciprocal-math", "-fno-signed-zeros",
		"-fapprox-func", "-ffinite-math-only", "--hipstdpar", "-exception-model", "-mthread-model",
	}},
	{flag, SingleStage, []string{"-ffp-contract=fast"}},
	// These act between the stages, or read or write other files.
	{prefix, SingleStage, []string{
		"-fembed", "-load", "-mlink-builtin-bitcode-postopt", "-relink-builtin-bitcode", "-fbasic-block-sections=", "-fmemory-profile",
		"-split-dwarf", "-stack-usage-file",
	}},
	{prefix, Dropped | SingleStage, []string{"-fplugin", "-fpass-plugin", "-fstack-usage", "-ftime-trace"}},
	// These report places in the source, or on the whole compile.
	{prefix, SingleStage, []string{"-R", "-opt-record", "-ftime"}},

	// These write the paths of headers into the result, emit what nothing uses, or leave state that a precompiled header lacks.
	{prefix, NoPrecompile, []string{
		"-debug-info-kind=", "-femit-all-decls", "-fkeep-", "-fgpu-defer-diag", "-foffload-implicit-host-device-templates",
		"-fdelayed-template-parsing", "-fpch-",
	}},

	// Other options whose value may be the next word, which is then never mistaken for an option or a source.
	{joinedOrSeparate, 0, []string{"-L"}},
	{separate, 0, []string{
		"-l", "-T", "-e", "-u", "-z", "-A", "-rpath", "-wrapper", "-imultilib", "-aux-info", "-dumpbase",
		"-Xclang", "-Xlinker", "-Xanalyzer", "-Xopenmp-target", "-Xoffload-compiler",
	}},
	{joinedAndSeparate, 0, []string{ForOnePass}},
}

// aliases maps other spellings to those of the table. Each takes its value from the next word, or after "=".
var aliases = map[string]string{
	"--language": "-x", "--output": "-o", "--std": "-std", "--stdlib": "-stdlib", "-target": "--target",
	"--define-macro": "-D", "--undefine-macro": "-U", "--include-directory": "-I", "--library-directory": "-L",
	"--include": "-include", "--imacros": "-imacros",
	"--amdgpu-target": "--offload-arch", "--cuda-gpu-arch": "--offload-arch", "--no-cuda-gpu-arch": "--no-offload-arch",
}

// hardeningMacros give a -D option the trait Hardening. They add checks to the C and C++ libraries, and change no type.
var hardeningMacros = []string{
	"_FORTIFY_SOURCE", "_GLIBCXX_ASSERTIONS", "_LIBCPP_ENABLE_ASSERTIONS", "_LIBCPP_ENABLE_HARDENED_MODE", "_LIBCPP_HARDENING_MODE",
}

// The names that other packages need.
const (
	DryRun           = "--dry-run"
	Log              = "--rocm_log"
	NoRuntimeInclude = "--no-hip-runtime-include"
	// ForOnePass is followed by "host", "device" or a GPU target, and gives the next word to that pass alone.
	ForOnePass = "-Xarch_"
)
