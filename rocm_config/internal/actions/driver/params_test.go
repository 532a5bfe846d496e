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
		"saved on Windows": "-c\r\n'-DA=\"a b\"'\r\n'it'\\''s'\r\n'a\\b'\r\n'é ü'",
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
		"-std=c++17 -O2\n-fPIC\n":              "-std=c++17|-O2|-fPIC",
		"-DA=1 -DB=2\n-I/x\n":                  "-DA=1|-DB=2|-I/x",
		"a.o\n\"my lib.a\"\n":                  "a.o|my lib.a",
		"  -g\n\ta.o\n":                        "-g|a.o",
		"-c new.cc\n-O2\n":                     "-c|new.cc|-O2",
		// These are Bazel's.
		"-o \nnew.o\t\n-DA=b \n":              "-o|new.o|-DA=b",
		"-c\n-DA=b \n":                        "-c|-DA=b ",
		"-DFLAGS=-DA -DB\n-c\n":               "-DFLAGS=-DA -DB|-c",
		"-DCC=gcc -I/x\n-o\na.o\n":            "-DCC=gcc -I/x|-o|a.o",
		"-DA=\"a.o\"\n-c\n":                   `-DA="a.o"|-c`,
		"-DA=1 + 2\n-c\na.o\n":                "-DA=1 + 2|-c|a.o",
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

func TestParamFilesAsWindowsSavesThem(t *testing.T) {
	t.Chdir(t.TempDir())
	for _, data := range []string{"\ufeff-c\r\né\r\n", "\xff\xfe-\x00c\x00\r\x00\n\x00\xe9\x00", "\xfe\xff\x00-\x00c\x00\n\x00\xe9"} {
		if err := os.WriteFile("params", []byte(data), 0o666); err != nil {
			t.Fatal(err)
		}
		if got, err := expandParams([]string{"@params"}); err != nil || !slices.Equal(got, []string{"-c", "é"}) {
			t.Errorf("%q: got %q, %v", data, got, err)
		}
	}
}

func FuzzParams(f *testing.F) {
	f.Add(`-DA="a b"`, "it's")
	f.Add("a\nb", "")
	f.Fuzz(func(t *testing.T, a, b string) {
		parseParams(a)
		if strings.ContainsAny(a+b, "\f\v") {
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
