package render

import (
	"fmt"
	"strconv"
	"strings"
	"unicode/utf8"

	"rules_rocm/internal/facts/install"
	"rules_rocm/internal/facts/xlatree"
	"rules_rocm/internal/format/version"
	"rules_rocm/internal/policy/config"
)

// sonameMacros lists the libraries that XLA opens by soname. Each gets a macro TF_name_SOVERSION.
var sonameMacros = []struct{ macro, component string }{
	{"HIPRUNTIME", install.HIP},
	{"ROCBLAS", install.RocBLAS},
	{"HIPBLASLT", install.HipBLASLt},
	{"MIOPEN", install.MIOpen},
	{"HIPFFT", "hipfft"},
	{"ROCSOLVER", "rocsolver"},
	{"HIPSPARSE", "hipsparse"},
	{"ROCTRACER", "roctracer"},
	{"HIPSOLVER", "hipsolver"},
	{"ROCRAND", "rocrand"},
}

// Header returns rocm_config.h. toolkit is the path by which a running program reaches the install's root.
func Header(c *config.Config, toolkit string) string {
	var text strings.Builder
	define := func(name, value string) { text.WriteString("#define " + name + " " + value + "\n") }
	text.WriteString("/* Written by rocm_config. */\n#ifndef ROCM_ROCM_CONFIG_H_\n#define ROCM_ROCM_CONFIG_H_\n\n")
	define("TF_ROCM_TOOLKIT_PATH", cString(toolkit))
	define("TF_ROCM_VERSION", strconv.Itoa(c.Release.Number))
	define("TF_MIOPEN_VERSION", strconv.Itoa(c.Component(install.MIOpen).Number))
	define("TF_HIPRUNTIME_VERSION", strconv.Itoa(c.Component(install.HIP).Number))
	if c.Component(install.HipBLASLt).Usable() {
		define("TF_HIPBLASLT", "1")
	} else {
		define("TF_HIPBLASLT", "0")
	}
	for _, row := range sonameMacros {
		define("TF_"+row.macro+"_SOVERSION", cString(c.Component(row.component).Library.SoVersion()))
	}
	if oldest, _ := version.Standard.Encode(c.Compat.OldestROCm); oldest != 0 { // Compat accepts only versions that can be encoded.
		fmt.Fprintf(&text, "\n#if TF_ROCM_VERSION < %d\n#error \"%s needs ROCm %s or later\"\n#endif\n", oldest, c.Compat.SourceOf(xlatree.OldestROCm),
			c.Compat.OldestROCm)
	}
	text.WriteString("\n#endif /* ROCM_ROCM_CONFIG_H_ */\n")
	return text.String()
}

// cString returns a C string literal with exactly the bytes of s.
func cString(s string) string {
	literal := []byte{'"'}
	// Compilers warn of bytes that are not UTF-8, and of invisible characters.
	legible := !strings.ContainsFunc(s, func(r rune) bool { return r == utf8.RuneError || !strconv.IsPrint(r) })
	for i := range len(s) {
		switch c := s[i]; {
		case c == '"' || c == '\\' || c == '?' && i > 0 && s[i-1] == '?': // "??" starts a trigraph
			literal = append(literal, '\\', c)
		case c < ' ' || c == 0x7f || c >= utf8.RuneSelf && !legible:
			literal = fmt.Appendf(literal, `\%03o`, c)
		default:
			literal = append(literal, c)
		}
	}
	return string(append(literal, '"'))
}
