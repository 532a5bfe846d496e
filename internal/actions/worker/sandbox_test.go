package worker

import (
	"errors"
	"os"
	"path"
	"slices"
	"testing"
)

// Each action sees its own inputs only, whatever the one before it had.
func TestSandbox(t *testing.T) {
	t.Chdir(t.TempDir())
	all := []string{"a.h", "dir/b.h", "dir/c.h"}
	abandoned := path.Join(sandboxes, "4194305") // above the kernel's largest process ID
	for _, name := range append([]string{abandoned + "/link"}, all...) {
		if err := errors.Join(os.MkdirAll(path.Dir(name), 0o777), os.WriteFile(name, nil, 0o666)); err != nil {
			t.Fatal(err)
		}
	}
	sandbox, err := NewSandbox()
	if _, absent := os.Stat(abandoned); err != nil || absent == nil {
		t.Fatal("the sandbox of a killed worker stays", err)
	}
	for _, c := range []struct{ inputs, dirs, want []string }{
		{[]string{"a.h", "dir/b.h"}, nil, []string{"a.h", "dir/b.h"}},
		{[]string{"dir/b.h"}, []string{"dir"}, []string{"dir/b.h", "dir/c.h"}},
		{[]string{"dir/c.h"}, nil, []string{"dir/c.h"}},
		{nil, nil, nil},
	} {
		var seen []string
		err := sandbox.Run(c.inputs, c.dirs, func() { seen = existing(all) })
		if err != nil || !slices.Equal(seen, c.want) {
			t.Errorf("with %v and %v: saw %v, %v", c.inputs, c.dirs, seen, err)
		}
	}
	if left := existing(all); !slices.Equal(left, all) {
		t.Errorf("of the real files, only %v are left", left)
	}
}

func existing(names []string) []string {
	return slices.DeleteFunc(slices.Clone(names), func(name string) bool { _, err := os.Stat(name); return err != nil })
}
