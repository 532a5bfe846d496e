package process

import (
	"os"
	"slices"
	"strings"
	"testing"
)

func TestResponseFilesAreReadAsGCCReadsThem(t *testing.T) {
	t.Chdir(t.TempDir())
	for text, want := range map[string]string{
		`-x hip -DA="a b" -I'/x y' -c k\ 1.cc`:   "-x|hip|-DA=a b|-I/x y|-c|k 1.cc",
		"-DS=\"x\"\n-c\n":                        "-DS=x|-c",
		"-DS=\"x\"\n-DT=a b\n":                   "-DS=x|-DT=a|b",
		"-DB=\\\"s\\\" \r\n  ''\n":               `-DB="s"|`,
		`'it\'s'`:                                "it's",
		"\ufeff-c\r\né\r\n":                      "-c|é",
		"\xff\xfe-\x00c\x00\r\x00\n\x00\xe9\x00": "-c|é",
		"\xfe\xff\x00-\x00c\x00\n\x00\xe9":       "-c|é",
	} {
		if err := os.WriteFile("params", []byte(text), 0o666); err != nil {
			t.Fatal(err)
		}
		if got, err := ExpandResponseFiles([]string{"@params"}); err != nil || strings.Join(got, "|") != want {
			t.Errorf("%q: got %q, %v", text, got, err)
		}
	}
	if _, err := splitAsGCC("-DA=it's"); err == nil {
		t.Error("a quotation without an end was accepted")
	}
}

func FuzzResponseFile(f *testing.F) {
	f.Add(`-DA="a b"`, "it's")
	f.Add("a\nb\\", "")
	f.Fuzz(func(t *testing.T, a, b string) {
		_, _ = splitAsGCC(a)
		want := []string{a, b, "-c"}
		if got, err := splitAsGCC(responseText(want)); err != nil || !slices.Equal(got, want) {
			t.Errorf("got %q, want %q (%v)", got, want, err)
		}
	})
}
