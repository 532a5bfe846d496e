package driver

import (
	"os"
	"slices"
	"strings"
	"testing"
)

func TestParseParams(t *testing.T) {
	want := []string{"-c", `-DA="a b"`, "it's", `a\b`, "é ü"}
	for name, text := range map[string]string{
		"as they are":      "-c\n-DA=\"a b\"\nit's\na\\b\né ü\n",
		"for the shell":    "-c\n'-DA=\"a b\"'\n'it'\\''s'\n'a\\b'\n'é ü'\n",
		"for gcc":          "-c\n-DA=\\\"a\\ b\\\"\nit\\'s\na\\\\b\né\\ ü\n",
		"edited by hand":   "-c \r'-DA=\"a b\"'\t\n  \n'it'\\''s'\r\n'a\\b'\n\n'é ü'\n",
		"saved on Windows": "\ufeff-c\r\n'-DA=\"a b\"'\r\n'it'\\''s'\r\n'a\\b'\r\n'é ü'",
	} {
		if got := parseParams(text); !slices.Equal(got, want) {
			t.Errorf("%s: got %q", name, got)
		}
	}
	for _, plain := range []string{`-DA="s"`, `-DC='c'`, `-DN="a\n"`, "-DA=a b"} {
		if got := parseParams(plain + "\n"); !slices.Equal(got, []string{plain}) {
			t.Errorf("%s: got %q", plain, got)
		}
	}
}

func TestResponseFiles(t *testing.T) {
	t.Chdir(t.TempDir())
	for _, name := range []string{"a.o", "b.o", "my lib.a"} {
		if err := os.WriteFile(name, nil, 0o666); err != nil {
			t.Fatal(err)
		}
	}
	for text, want := range map[string]string{
		`-x hip -DA="a b" -I'/x y' -c k\ 1.cc`: "-x|hip|-DA=a b|-I/x y|-c|k 1.cc",
		"-DA=1 -DB=\\\"s\\\" \r\n":             `-DA=1|-DB="s"`,
		"-DA=1 a.o":                            "-DA=1|a.o",
		" x.o y.o -lm\n":                       "x.o|y.o|-lm",
		`-I"/x y"`:                             "-I/x y",
		"a.o\nb.o a.o\n":                       "a.o|b.o|a.o",
		"-std=c++20\n-isystem /x\n":            "-std=c++20|-isystem|/x",
		// These are Bazel's.
		"-DA=1 + 2\n":                         "-DA=1 + 2",
		"-DA=1 -2\n":                          "-DA=1 -2",
		"my lib.a\n":                          "my lib.a",
		"-Lmy lib.a\n":                        "-Lmy lib.a",
		"-c\n-DFLAGS=-O2 -g\n-o\nout put.o\n": "-c|-DFLAGS=-O2 -g|-o|out put.o",
	} {
		if got := strings.Join(parseParams(text), "|"); got != want {
			t.Errorf("%q: got %s, want %s", text, got, want)
		}
	}
}

func FuzzParams(f *testing.F) {
	f.Add(`-DA="a b"`, "it's")
	f.Add("a\nb", "")
	f.Fuzz(func(t *testing.T, a, b string) {
		parseParams(a)
		if strings.ContainsAny(a+b, "\f\v\ufeff") {
			return
		}
		want := []string{a, b, "-c"}
		for _, quote := range []func(string) string{shellQuoted, gccEscaped} {
			if got := parseParams(quote(a) + "\n" + quote(b) + "\n-c\n"); !slices.Equal(got, want) {
				t.Errorf("got %q, want %q", got, want)
			}
		}
	})
}
