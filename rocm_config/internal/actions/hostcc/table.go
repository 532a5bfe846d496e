package hostcc

import "strings"

// A kind says how one of the C++ toolchain's options is translated.
type kind int

const (
	// ordinary options go to each pass that takes them without a warning. Whatever changes a macro
	// or the layout of a type must reach both passes, so this is the default.
	ordinary kind = iota
	// essential options change what the program means. One that a pass refuses fails the build.
	essential
	// essentialForHost options do too, but say nothing about device code.
	essentialForHost
	// hostTuning options say how to generate host code. Device code is generated as hipcc would.
	hostTuning
	// instrumentation options need the run-time library of the compiler that links.
	instrumentation
	// preprocessor options and forced includes go to both passes without being tried.
	preprocessor
	forcedInclude
	// systemDir options are replaced by the search list that the toolchain's compiler reports.
	systemDir
	// replaced options are covered by the dialect, target and directories that the compiler reports.
	replaced
	// dropped options name the toolchain's own outputs and formats, or belong to the HIP rules.
	dropped
)

// A row matches an option by its whole name, or by a prefix if the name ends in "*".
type row struct {
	kind  kind
	names string
}

// table is searched from the top. The manual sums it up.
var table = [...]row{
	{dropped, "-c -S -E -o -x* -MD -MMD -MP -MF* -MT* -MQ* -frandom-seed* -save-temps* -ftime-trace* -fstack-usage -fdump-* --serialize-diagnostics"},
	{dropped, "-flto* -fno-lto -ffat-lto-objects -fwhole-program* -fthin* -fsplit-lto-unit -gsplit-dwarf* -fplugin* -fpass-plugin* -fmodule*"},
	{dropped, "-fPIC -fpic -fPIE -fpie -fno-PIC -fno-pic -fno-PIE -fno-pie"}, // one object serves programs and shared libraries
	{dropped, "--offload-* --amdgpu-target* -fgpu-rdc --rocm-* --hip-*"},
	{replaced, "-std=* --std=* -ansi -target --target=* -resource-dir* -nostdinc -nostdinc++ -nostdlibinc -nobuiltininc -B* --gcc-* -specs* --specs* --config*"},
	{replaced, "-fno-canonical-system-headers -no-canonical-prefixes -pass-exit-codes -pipe"},
	{systemDir, "-isystem* -cxx-isystem* -idirafter* -stdlib++-isystem*"},
	{forcedInclude, "-include* --include* -imacros*"},
	{preprocessor, "-D* -U* -I* -iquote* -Wp,* -Xpreprocessor --sysroot* -isysroot* -w"},
	{instrumentation, "--coverage -ftest-coverage -fcoverage-* -fprofile-* -fcs-profile-* -fauto-profile* -fbranch-probabilities"},
	{essentialForHost, "-O* -fsanitize=* -fopenmp* -fstack-protector* -fcf-protection* -mbranch-protection=* -mindirect-branch=* -mfunction-return=*"},
	{essentialForHost, "-march=* -mcpu=* -mabi=* -mfloat-abi=* -mcmodel=* -fpcc-struct-return -freg-struct-return -ftrapv -pg -finstrument-functions"},
	{hostTuning, "-fsanitize* -fno-sanitize* -fno-openmp -fno-stack-protector -fstack-clash-protection -ffunction-sections -fdata-sections -mtune=*"},
	{hostTuning, "-fomit-frame-pointer -fno-omit-frame-pointer -momit-leaf-frame-pointer -mno-omit-leaf-frame-pointer -fno-optimize-sibling-calls"},
	{hostTuning, "-fasynchronous-unwind-tables -fno-asynchronous-unwind-tables -funwind-tables -fno-unwind-tables -fno-plt -ftls-model=*"},
	{hostTuning, "-fno-inline* -finline* -Wa,* -Xassembler --param*"},
	{essential, "-stdlib=* -m32 -mx32 -fshort-enums -fshort-wchar -fpack-struct* -mms-bitfields -malign-double -mlong-double-* -funsigned-bitfields"},
	{essential, "-fsso-struct=* -fexec-charset=* -fwide-exec-charset=* -finput-charset=* -fsingle-precision-constant -fleading-underscore -fwrapv"},
	{essential, "-fabi-version=* -fc++-abi=* -fclang-abi-compat=* -fexperimental-relative-c++-abi-vtables -fvtable-verify=*"},
}

func classify(a []string) row {
	if !strings.HasPrefix(a[0], "-") { // the source that Bazel was asked about
		return row{kind: dropped}
	}
	if a[0] == "-fabi-version=0" { // gcc's default
		return row{kind: replaced}
	}
	for _, r := range table {
		for name := range strings.FieldsSeq(r.names) {
			if prefix, open := strings.CutSuffix(name, "*"); a[0] == name || open && strings.HasPrefix(a[0], prefix) {
				return row{r.kind, prefix}
			}
		}
	}
	return row{kind: ordinary}
}

// value returns what follows the name of an option that the table knows.
func value(a []string) string {
	if len(a) == 2 {
		return a[1]
	}
	return strings.TrimPrefix(a[0], classify(a).names)
}
