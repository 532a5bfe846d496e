package hip

import (
	"slices"
	"strings"
	"testing"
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
