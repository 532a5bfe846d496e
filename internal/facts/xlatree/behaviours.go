package xlatree

import (
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/bazelbuild/buildtools/build"
)

// A Behaviour is one way in which the ROCm rules of two trees differ. Its value is its key in the
// behaviours attribute.
type Behaviour string

// The behaviours. docs/tensorflow.md describes them.
const (
	Bitcode                Behaviour = "bitcode"
	Dialect                Behaviour = "dialect"
	HIPDisableCppFunctions Behaviour = "hip_disable_cpp_functions"
	HostCompiler           Behaviour = "host_compiler"
	IfROCmHipBLASLt        Behaviour = "if_rocm_hipblaslt"
	KernelFiles            Behaviour = "kernel_files"
	LibdrmHeaders          Behaviour = "libdrm_headers"
	LinkHipBLASLt          Behaviour = "link_hipblaslt"
	LinkMIOpen             Behaviour = "link_miopen"
	LinkRocBLAS            Behaviour = "link_rocblas"
	LinkRoctracer          Behaviour = "link_roctracer"
	MIOpenBetaAPI          Behaviour = "miopen_beta_api"
	OldestROCm             Behaviour = "oldest_rocm"
	RunfilesDir            Behaviour = "runfiles_dir"
)

// A Reading is the value that a tree gives a behaviour. Evidence says where in the tree that shows.
type Reading struct {
	Behaviour Behaviour
	Value     string
	Evidence  string
}

// A reader returns a behaviour's value and the evidence, or "" if the tree does not show it.
type reader func(Tree) (value, evidence string)

// Behaviours returns the behaviours that can be detected in the tree, sorted by name.
func (t Tree) Behaviours() []Reading {
	var detected []Reading
	for _, row := range []struct {
		Behaviour
		read reader
	}{
		{Bitcode, readBitcode},
		{Dialect, readDialect},
		{HIPDisableCppFunctions, byWord(targetsFile, "__HIP_DISABLE_CPP_FUNCTIONS__", "true", "false")},
		{HostCompiler, byWord(RuleFile, "GCC_HOST_COMPILER_PATH", "gcc", "clang")},
		{IfROCmHipBLASLt, readIfHipBLASLt},
		{KernelFiles, byWord(targetsFile, "rocm_gpu_architectures", "chosen", "all")},
		{LibdrmHeaders, readLibdrm},
		{LinkHipBLASLt, byTarget("hipblaslt")},
		{LinkMIOpen, byTarget("miopen")},
		{LinkRocBLAS, byTarget("rocblas")},
		{LinkRoctracer, byTarget("roctracer")},
		{MIOpenBetaAPI, byWord(targetsFile, "MIOPEN_BETA_API", "true", "false")},
		{OldestROCm, readOldest},
		{RunfilesDir, byWord(RuleFile, "rocm_dist", "rocm_dist/lib", "rocm/lib")},
	} {
		if value, evidence := row.read(t); value != "" {
			detected = append(detected, Reading{row.Behaviour, value, evidence})
		}
	}
	return detected
}

func byWord(name, word, present, absent string) reader {
	return func(t Tree) (string, string) {
		switch f := t.Find(name); {
		case !f.Exists():
			return "", ""
		case f.Has(word):
			return present, f.Place(word)
		default:
			return absent, f.Place(word)
		}
	}
}

var (
	dialectFlag  = regexp.MustCompile(`-std=((?:c|gnu)\+\+\w\w)\b`)
	libdrmLabel  = regexp.MustCompile(`["'](@[\w.-]+//[\w./-]*libdrm[\w./-]*:[\w.-]+)["']`)
	versionGuard = regexp.MustCompile(`<\s*(\d{5,6})\b[^#]*#\s*error`)
	placeholder  = regexp.MustCompile(`%\{(\w+)\}`)
)

func readDialect(t Tree) (string, string) {
	f := t.Find(crosstoolFile)
	if match := dialectFlag.FindStringSubmatch(f.Text); match != nil {
		return match[1], f.Place(match[0])
	}
	return "", ""
}

func readLibdrm(t Tree) (string, string) {
	f := t.Find(targetsFile)
	if match := libdrmLabel.FindStringSubmatch(f.Text); match != nil {
		return match[1], f.Place(match[0])
	}
	return "", ""
}

// readIfHipBLASLt reads whether if_rocm_hipblaslt can be true. The older macro compares a boolean with a
// string, so it never is.
func readIfHipBLASLt(t Tree) (string, string) {
	const older, macro = "%{rocm_hipblaslt}", "if_rocm_hipblaslt"
	switch f := t.Find(DefsFile); {
	case f.Has(older):
		return "false", f.Place(older)
	case f.Has(macro):
		return "true", f.Place(macro)
	}
	return "", ""
}

func readOldest(t Tree) (string, string) {
	f := t.Find(headerFile)
	if !f.Exists() {
		return "", ""
	}
	match := versionGuard.FindStringSubmatch(f.Text)
	if match == nil {
		return "none", "no #error on the version in " + f.Name
	}
	number, _ := strconv.Atoi(match[1]) // the pattern admits only digits
	return fmt.Sprintf("%d.%d", number/10000, number/100%100), f.Place(match[0])
}

// readBitcode says where XLA's compiler takes the device libraries from when it runs.
func readBitcode(t Tree) (string, string) {
	const dir, data, option = "xla/service/gpu/llvm_gpu_backend/", "amdgpu_device_lib_data", "xla_gpu_use_embeded_device_lib"
	backend := t.Find(dir+"amdgpu_backend.cc", dir+"gpu_backend_lib.cc")
	if backend.Has(data) {
		// At first the embedded copy was behind an option, which nothing turned on.
		optional := backend.Has(option) && !backend.Has("TF_ROCM_EMBEDDED_DEVICE_LIB")
		if flags := t.Find("xla/debug_options_flags.cc"); !optional || !flags.Exists() || flags.Has("set_"+option+"(true)") {
			return "embedded", backend.Place(data)
		}
	}
	const variable, search = "HIP_DEVICE_LIB_PATH", "tsl/platform/default/rocm_rocdl_path.cc"
	switch f := t.Find("xla/"+search, search); {
	case f.Has(variable):
		return variable, f.Place(variable)
	case f.Exists():
		return "ROCM_PATH", f.Place(variable)
	}
	return "", ""
}

// byTarget returns a reader of whether a target in BUILD.tpl links its library, or only has it as data.
func byTarget(name string) reader {
	return func(t Tree) (string, string) {
		f := t.Find(targetsFile)
		parsed, err := build.ParseBuild(f.Name, []byte(placeholder.ReplaceAllString(f.Text, "$1")))
		if !f.Exists() || err != nil {
			return "", ""
		}
		const importMacro = "rocm_lib_import"
		rule := targetNamed(parsed, name)
		if rule != nil && rule.Kind() == "alias" {
			rule = targetNamed(parsed, strings.TrimPrefix(rule.AttrString("actual"), ":"))
		}
		switch {
		case rule != nil:
			start, _ := rule.Call.Span()
			return strconv.FormatBool(rule.Kind() == importMacro || links(rule)), f.line(start.Line)
		case f.Has(importMacro):
			return "true", f.Place(importMacro)
		}
		return "false", "no target " + name + " in " + f.Name
	}
}

func targetNamed(file *build.File, name string) *build.Rule {
	rules := file.Rules("")
	if i := slices.IndexFunc(rules, func(r *build.Rule) bool { return r.ExplicitName() == name }); i >= 0 {
		return rules[i]
	}
	return nil
}

func links(rule *build.Rule) bool {
	hasString := func(attribute, prefix string) (found bool) {
		if value := rule.Attr(attribute); value != nil {
			build.Walk(value, func(x build.Expr, _ []build.Expr) {
				literal, ok := x.(*build.StringExpr)
				found = found || ok && strings.HasPrefix(literal.Value, prefix)
			})
		}
		return found
	}
	return hasString("srcs", "") || hasString("interface_library", "") || hasString("shared_library", "") || hasString("linkopts", "-l")
}
