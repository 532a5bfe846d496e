package lockfile

import (
	"os"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"golang.org/x/text/encoding/unicode"

	"rules_rocm/internal/fixture"
)

// format1 returns a lock as the first rocm_lock wrote it. Never edit that file.
func format1(t *testing.T) string {
	t.Helper()
	data, err := os.ReadFile(fixture.Path(t, "locks/format1.json"))
	if err != nil {
		t.Fatal(err)
	}
	return string(data)
}

func TestFormat1IsReadWhole(t *testing.T) {
	clean := format1(t)
	utf16, err := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(clean)
	if err != nil {
		t.Fatal(err)
	}
	for name, text := range map[string]string{"clean": clean, "BOM and CRLF": "\ufeff" + strings.ReplaceAll(clean, "\n", "\r\n"), "UTF-16": utf16} {
		l, err := Decode([]byte(text))
		if err != nil {
			t.Fatalf("%s: %v", name, err)
		}
		if want := (Library{Group: "rocblas", Soname: "librocblas.so.5", Version: "5.5.0"}); !cmp.Equal(l.Libraries["rocblas"], want) {
			t.Errorf("%s: rocblas is %+v", name, l.Libraries["rocblas"])
		}
		again, err := l.Encode()
		if diff := cmp.Diff(clean, string(again)); err != nil || diff != "" {
			t.Errorf("%s: written again (%v):\n%s", name, err, diff)
		}
	}
}

func TestRefusedLocks(t *testing.T) {
	clean := format1(t)
	edited := func(old, replacement string) string { return strings.Replace(clean, old, replacement, 1) }
	for want, text := range map[string]string{
		"is empty":                        "\n",
		"is not JSON: in line 7":          edited(`"format": 1`, `"format" 1`),
		"unexpected end":                  clean[:len(clean)/2],
		"merge conflict":                  edited(`  "format"`, "<<<<<<< HEAD\n  \"format\""),
		"no format number":                `{"packages": []}`,
		"has format 2":                    `{"format": 2, "packages": []}`,
		"is damaged: json":                `{"format": 1, "packages": []}`,
		`no group "core"`:                 edited(`"core": {`, `"cord": {`),
		"not a path inside":               edited(`"root": "`, `"root": "../`),
		"amdrocm-base7.14 has no SHA-256": edited(`"sha256": "`, `"sha256": "", "was": "`),
		"amdrocm-base7.14 lacks a URL":    edited(`"https://`, `"`),
		"names the package base":          edited(`"amdrocm-base7.14",`, `"base",`),
		`cannot need the group "x"`:       edited(`"needs": [`, `"needs": ["x",`),
		`is in the group "x"`:             edited(`"group": "miopen"`, `"group": "x"`),
	} {
		if _, err := Decode([]byte(text)); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want an error with %q", err, want)
		}
	}
}
