package worker

import (
	"io/fs"
	"maps"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"pgregory.net/rapid"

	"rules_rocm/internal/fixture"
)

// Few names and short paths make it likely that one input lies below another.
func drawPath(t *rapid.T) string {
	return path.Join(rapid.SliceOfN(rapid.SampledFrom([]string{"a", "b", "c"}), 1, 3).Draw(t, "path")...)
}

// plant adds a file, a directory or a link to a tree, unless something is in the way.
func plant(t *rapid.T, top, dir string) {
	name := path.Join(top, dir, drawPath(t))
	_ = os.MkdirAll(path.Dir(name), 0o777)
	switch rapid.IntRange(0, 4).Draw(t, "kind") {
	case 0:
		_ = os.Mkdir(name, 0o777)
	case 1:
		_ = os.Symlink(path.Join(top, "workspace", drawPath(t)), name)
	case 2:
		_ = os.Symlink(drawPath(t), name)
	default:
		_ = os.WriteFile(name, []byte(name), 0o666)
	}
}

// describeTree maps each path below top, apart from the sandboxes, to its type and its content.
func describeTree(t *rapid.T, top string) map[string]string {
	tree := map[string]string{}
	err := filepath.WalkDir(top, func(name string, entry fs.DirEntry, err error) error {
		if err != nil {
			return err
		}
		if entry.Name() == "bazel-out" {
			return fs.SkipDir
		}
		target, _ := os.Readlink(name)
		text, _ := os.ReadFile(name)
		tree[name] = entry.Type().String() + target + string(text)
		return nil
	})
	if err != nil {
		t.Fatal(err)
	}
	return tree
}

// Whatever inputs successive actions have, each reads the real files, sees no others, and nothing outside the sandbox changes.
func TestSandboxTouchesNothingOutside(t *testing.T) {
	test := t
	fixture.Check(t, func(t *rapid.T) {
		top := test.TempDir()
		execRoot := path.Join(top, "execroot")
		if err := os.Mkdir(execRoot, 0o777); err != nil {
			t.Fatal(err)
		}
		for range 20 {
			plant(t, top, rapid.SampledFrom([]string{"execroot", "execroot", "workspace"}).Draw(t, "tree"))
		}
		test.Chdir(execRoot)
		before := describeTree(t, top)
		sandbox, err := NewSandbox()
		if err != nil {
			t.Fatal(err)
		}
		for range 6 {
			var inputs []string
			declared := map[string]string{}
			for range rapid.IntRange(0, 6).Draw(t, "inputs") {
				name := rapid.SampledFrom([]string{"", "", "", "../workspace/"}).Draw(t, "repository") + drawPath(t)
				text, _ := os.ReadFile(name)
				inputs, declared[name] = append(inputs, name), string(text)
			}
			dirs := rapid.SliceOfN(rapid.Custom(drawPath), 0, 2).Draw(t, "dirs")
			probe := drawPath(t)
			isOffered := slices.ContainsFunc(slices.AppendSeq(slices.Clone(dirs), maps.Keys(declared)), func(name string) bool {
				return strings.HasPrefix(probe+"/", name+"/") || strings.HasPrefix(name, probe+"/")
			})
			err := sandbox.Run(inputs, dirs, func() {
				for name, want := range declared {
					if got, _ := os.ReadFile(name); string(got) != want {
						t.Errorf("%s reads %q in the sandbox, want %q", name, got, want)
					}
				}
				if _, err := os.Lstat(probe); err == nil && !isOffered {
					t.Errorf("%s is in the sandbox, and is no input", probe)
				}
			})
			if diff := cmp.Diff(before, describeTree(t, top)); diff != "" || err != nil {
				t.Fatalf("error %v; changes outside the sandbox:\n%s", err, diff)
			}
		}
	})
}
