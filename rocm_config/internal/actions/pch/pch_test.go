package pch

import (
	"errors"
	"maps"
	"os"
	"path"
	"slices"
	"testing"
)

func write(t *testing.T, files map[string]string) {
	t.Helper()
	t.Chdir(t.TempDir())
	for name, text := range files {
		if err := errors.Join(os.MkdirAll(path.Dir(name), 0o777), os.WriteFile(name, []byte(text), 0o666)); err != nil {
			t.Fatal(err)
		}
	}
}

func TestFits(t *testing.T) {
	write(t, map[string]string{
		"system/a.h": "#ifdef ASKED_FOR\n#  include_next<sys/b.h>\n#endif\n#if __has_include( <absent.h> )\n#include \"quoted.h\"\n#endif\n",
		"a.pch":      "\x07make_float4\x00",
		"other/c.h":  "", "other/sys/c.h": "", "angled/sys/b.h": "", "probed/absent.h": "", "quoted/quoted.h": "", "forced/first.h": "",
	})
	made := Command{Options: []string{"-O3"}, Macros: map[string]string{"A": "-DA=ALIASED"}, Search: []SearchDir{{"-isystem", "system"}}}
	lookups, err := Lookups{}.Scan([]string{"system/a.h"}, []string{"first.h"})
	if err != nil {
		t.Fatal(err)
	}
	m := Manifest{Command: made, Files: []string{"a.pch"}, Read: []string{"system/a.h"}, Lookups: lookups}
	macro := func(name, option string) func(*Command) { return func(c *Command) { c.Macros[name] = option } }
	dir := func(option, name string) func(*Command) {
		return func(c *Command) { c.Search = slices.Insert(c.Search, 0, SearchDir{option, name}) }
	}
	for name, c := range map[string]struct {
		change func(*Command)
		fits   bool
	}{
		"the same":                             {func(*Command) {}, true},
		"another option":                       {func(c *Command) { c.Options = []string{"-O2"} }, false},
		"a macro that nothing mentions":        {macro("ASKED", "-DASKED"), true},
		"a macro that a header asks for":       {macro("ASKED_FOR", "-DASKED_FOR"), false},
		"a macro that another stands for":      {macro("ALIASED", "-DALIASED"), false},
		"a macro whose name is pasted":         {macro("make_float4", "-Dmake_float4=x"), false},
		"another value":                        {macro("A", "-DA=2"), false},
		"a directory with other files":         {dir("-I", "other"), true},
		"a directory that does not exist":      {dir("-I", "none"), true},
		"a directory with an included file":    {dir("-isystem", "angled"), false},
		"the same, only for quoted includes":   {dir("-iquote", "angled"), true},
		"a directory with a file probed for":   {dir("-I", "probed"), false},
		"a directory with a quoted file":       {dir("-iquote", "quoted"), false},
		"a directory with a file of -include":  {dir("-iquote", "forced"), false},
		"without the directory it was made by": {func(c *Command) { c.Search = nil }, false},
	} {
		command := Command{made.Options, maps.Clone(made.Macros), slices.Clone(made.Search)}
		if c.change(&command); m.Fits(command) != c.fits {
			t.Errorf("%s: fits is %v", name, !c.fits)
		}
	}
	if (Manifest{}).Fits(Command{}) {
		t.Error("a header that could not be made fits")
	}
}

func TestScan(t *testing.T) {
	write(t, map[string]string{"a.h": "# include NAME\n", "deep/dir/b.h": "// include this\n", "base.h": "__BASE_FILE__"})
	if l, err := (Lookups{}).Scan([]string{"a.h", "deep/dir/b.h"}, nil); err != nil || !slices.Contains(l.Angled, "dir/b.h") {
		t.Errorf("with a computed include, got %v, %v", l, err)
	}
	if l, err := (Lookups{}).Scan([]string{"deep/dir/b.h"}, nil); err != nil || len(l.Angled) > 0 {
		t.Errorf("with a comment, got %v, %v", l, err)
	}
	if _, err := (Lookups{}).Scan([]string{"base.h"}, nil); !errors.Is(err, ErrDependsOnSource) {
		t.Errorf("with __BASE_FILE__, got %v", err)
	}
}

func TestLeaksPath(t *testing.T) {
	pack := func(text string, width, offset int) []byte {
		data := make([]byte, len(text)+2)
		for bit := range len(text) * width {
			data[(offset+bit)/8] |= text[bit/width] >> (bit % width) & 1 << ((offset + bit) % 8)
		}
		return data
	}
	for _, width := range []int{7, 8} {
		for offset := range 8 {
			if !LeaksPath(pack("at /proc/self/cwd/a.h", width, offset)) || LeaksPath(pack("at /proc/self/fd/0/a.h", width, offset)) {
				t.Errorf("wrong for %d bits a character from bit %d", width, offset)
			}
		}
	}
}
