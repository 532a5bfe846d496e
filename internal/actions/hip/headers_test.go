package hip

import (
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"rules_rocm/internal/actions/toolkit"
)

func TestCompareHeaders(t *testing.T) {
	read := parseDepfile("a.o: a.hip ./my\\ dir/a$$.h \\\n  /usr/include/stdio.h external/r/rocm/toolkit/x.h p/../secret.h\n")
	read = append(read, "generated/sub/g.h", "secret.h")
	unused, others := compareHeaders([]string{"a.hip", "external/r/rocm/toolkit/x.h", "my dir/a$.h", "b.h", "generated", "unread"}, read)
	if !slices.Equal(unused, []string{"b.h", "unread"}) || !slices.Equal(others, []string{"/usr/include/stdio.h", "secret.h"}) {
		t.Errorf("unused %q, others %q", unused, others)
	}
}

func FuzzDepfile(f *testing.F) {
	f.Add("my dir/#a$.h")
	f.Fuzz(func(t *testing.T, name string) {
		parseDepfile(name)
		if name == "" || strings.ContainsAny(name, "\\\n\x00") || strings.HasPrefix(name, "/") {
			return
		}
		text := "a.o: " + strings.NewReplacer(" ", `\ `, "#", `\#`, "$", "$$").Replace(name) + " \\\n b.h\n"
		if got := parseDepfile(text); !slices.Equal(got, []string{name, "b.h"}) {
			t.Errorf("%q gives %q", text, got)
		}
	})
}

func write(t *testing.T, name, text string) string {
	t.Helper()
	if err := os.WriteFile(name, []byte(text), 0o777); err != nil {
		t.Fatal(err)
	}
	return name
}

func TestCheckHeaders(t *testing.T) {
	t.Chdir(t.TempDir())
	embedded, _ := filepath.Abs(write(t, "table.bin", ""))
	c := headerCheck{
		declaredFile: write(t, "declared", "a.h\nb.h\ntable.bin\n"), toolchainFile: write(t, "toolchain", "sysroot\n"),
		systemFingerprint: write(t, "system", `{"directories": ["/usr/include"]}`), unusedFile: "unused",
	}
	s := &toolkit.Settings{Downloaded: true, Repository: "external/rocm", ROCmIncludeNames: []string{"rocrand"}, HeaderView: toolkit.HeaderView{Dir: "view"}}
	for _, row := range []struct{ read, unused, refusal string }{
		{read: "a.h /usr/include/stdio.h sysroot/x.h external/rocm/hip.h", unused: "b.h table.bin"},
		{read: "sub/../b.h " + embedded, unused: "a.h"},
		{read: "a.h secret.h", refusal: "does not declare:\n  secret.h"},
		{read: "/usr/include/../../opt/x.h", refusal: "by an absolute path"},
		{read: "/usr/include/rocrand/rocrand.h", refusal: "this machine's own ROCm"},
	} {
		err := c.checkHeaders(s, "//:k", []string{"k.hip"}, strings.Fields("k.hip "+row.read))
		unused, _ := readLines(c.unusedFile)
		if row.refusal != "" && (err == nil || !strings.Contains(err.Error(), row.refusal)) {
			t.Errorf("%s: got %v, want %q", row.read, err, row.refusal)
		} else if row.refusal == "" && (err != nil || strings.Join(unused, " ") != row.unused) {
			t.Errorf("%s: got %q and %v", row.read, unused, err)
		}
	}
}
