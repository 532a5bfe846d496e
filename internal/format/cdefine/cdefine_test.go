package cdefine

import (
	"strings"
	"testing"
)

// six are headers in which V is 6.
var six = []string{
	"#define V 6",
	"\t#  define\tV\t6 \n",
	"#define V (6)",
	"#define V ( (6U) )",
	"#define V 06",
	"#define V 0x6",
	"#define V 6ull",
	"#define V \\\n 6",
	"#def\\  \nine V 6",
	"#define V 6 // 5",
	"#define/* a\nb */V/**/6/* caf\xe9 */",
	"/*\n#define V 5\n*/\n#define V 6\n// \\\n#define V 7",
	"#define S \"/*\"\n#define V 6\n#define T \"*/\"",
	"#error don't\n#define V 6",
	"#define V_OLD 5\n#define V 6\n#define VV 7",
	"#define V 5\n#undef V\n#define V 6",
	"#define W 6\n#define V (W)",
	"#ifndef GUARD\n#define GUARD\n#define V 6\n#endif",
	"#define V 6\n#ifndef V\n#define V 5\n#endif",
	"#if 0\n#define V 5\n#else\n#define V 6\n#endif",
	"#if 1\n#define V 6\n#elif X\n#define V 5\n#else\n#define V 4\n#endif",
	"#if 0\n#if 1\n#define V 5\n#else\n#define V 4\n#endif\n#elif 1\n#define V 6\n#endif",
	"#define V 6\n#if (0) // old\n#undef V\n#define V 5\n#endif",
	"#define V 6\n#if false\n#define V 5\n#endif",
	"#define V 6\n#if 0 && defined(X)\n#define V 5\n#endif",
	"#ifdef X\n#define V 6\n#else\n#define V 6\n#endif",
	"#ifndef G\n#define G\n#define V 6\n#ifndef V\n#define V 5\n#endif\n#endif",
	"#define V 6\n#ifdef __cplusplus\n#ifndef V\n#define V 5\n#endif\n#endif",
}

func TestValues(t *testing.T) {
	for _, text := range six {
		active, _ := Parse(text)
		if got, defined, err := active.Int("U", "V"); got != 6 || !defined || err != nil {
			t.Errorf("%q gives %d, %v, %v", text, got, defined, err)
		}
	}
}

func TestUndefined(t *testing.T) {
	for _, text := range []string{"", "// #define V 6", "#define V(x) 6", "#if 0\n#define V 6\n#endif", "#define V 6\n#undef V", "/* open\n#define V 6"} {
		active, disabled := Parse(text)
		for _, macros := range []Macros{active, disabled} {
			if got, defined, _ := macros.Int("V"); defined {
				t.Errorf("%q gives %d", text, got)
			}
		}
	}
}

func TestUnsound(t *testing.T) {
	for text, want := range map[string]string{
		"#define V":                "not a whole number",
		"#define V -1":             "not a whole number",
		"#define V 6.1":            "not a whole number",
		"#define V (1) + (5)":      "not a whole number",
		"#define V 2147483648":     "not a whole number",
		"#define V W\n#define W V": "not a whole number",
		"#if X\n#define V 5\n#else\n#define V 6\n#endif":           "depending on an #if",
		"#define V 5\n#ifdef X\n#undef V\n#define V 6\n#endif":     "depending on an #if",
		"#if 0 && X || Y\n#define V 5\n#else\n#define V 6\n#endif": "depending on an #if",
	} {
		active, _ := Parse(text)
		if got, _, err := active.Int("V"); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%q gives %d, %v; want an error with %q", text, got, err, want)
		}
	}
}

func TestForwarderKeepsACopy(t *testing.T) {
	_, disabled := Parse("#include \"../real.h\"\n#if 0\n#ifndef G\n#define V 6\n#endif\n#endif\n")
	if got, _, err := disabled.Int("V"); got != 6 || err != nil {
		t.Errorf("got %d, %v", got, err)
	}
}

func FuzzParse(f *testing.F) {
	for _, text := range six {
		f.Add(text)
	}
	f.Fuzz(func(t *testing.T, text string) {
		active, _ := Parse(text)
		want, _, _ := active.Int("V")
		commented, _ := Parse("/* #define V 77\n*/\n#if 0\n#define V 78\n#endif\n" + text)
		if got, _, _ := commented.Int("V"); got != want || got < 0 {
			t.Errorf("dead text changed %d to %d", want, got)
		}
	})
}
