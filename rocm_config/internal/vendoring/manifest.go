package vendoring

import (
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"path"
	"runtime"
	"slices"
	"strings"
)

const prebuiltDir = "prebuilt/"

const rootBuildFile = `# A copy of rules_rocm, written by "rocm_config vendor". Run that command again
# to upgrade it; it refuses to overwrite a file that was edited here.
`

// A manifest maps each path in a copy to its contents.
type manifest map[string][]byte

// isShipped reports whether a file or directory of the project belongs in a copy.
//
// Bazel cannot load from a directory that has a WORKSPACE file of its own, and
// the Go packages' BUILD files need rules_go, which the tree may not have.
func isShipped(name string) bool {
	switch base := path.Base(name); base {
	case "testdata", workspaceFile, "WORKSPACE.bazel", "WORKSPACE.bzlmod", moduleFile, "MODULE.bazel.lock", "REPO.bazel":
		return false
	case "BUILD", "BUILD.bazel":
		return name == "bzl/BUILD.bazel"
	default:
		return !strings.HasSuffix(base, "_test.go")
	}
}

func readManifest(files fs.FS) (manifest, error) {
	m := manifest{"BUILD.bazel": []byte(rootBuildFile)}
	err := fs.WalkDir(files, ".", func(name string, entry fs.DirEntry, err error) error {
		switch {
		case err != nil:
		case entry.IsDir() && !isShipped(name):
			err = fs.SkipDir
		case !entry.IsDir() && isShipped(name):
			m[name], err = fs.ReadFile(files, name)
		}
		return err
	})
	if err != nil {
		return nil, fmt.Errorf("reading the rules to copy: %w", err)
	}
	return m, nil
}

func (m manifest) paths() []string { return slices.Sorted(maps.Keys(m)) }

func isPrebuilt(name string) bool { return strings.HasPrefix(name, prebuiltDir) }

func modeOf(name string) fs.FileMode {
	if isPrebuilt(name) {
		return 0o755
	}
	return 0o644
}

// planCopy decides what the copy must hold, and checks that no file of the user's is lost on the way.
func (c *Change) planCopy(t *tree, o Options) error {
	var problems []error
	c.present = &installed{dir: c.into}
	for _, dir := range t.copies {
		found, err := readInstalled(t, dir)
		switch {
		case err != nil:
			problems = append(problems, err)
		case dir == c.into:
			c.present = found
		default:
			c.retired = append(c.retired, found)
		}
	}
	want, err := readManifest(o.Files)
	if err != nil {
		return errors.Join(append(problems, err)...)
	}
	sources := newRecord(o.Version, want)
	if o.Prebuilt != "" {
		binary, err := os.ReadFile(o.Prebuilt)
		if err != nil {
			problems = append(problems, fmt.Errorf("cannot read the binary to add (%w): run without --prebuilt", err))
		}
		want[prebuiltDir+"linux_"+runtime.GOARCH+"/rocm_config"] = binary
	}
	for _, old := range c.oldCopies() {
		c.carryBinaries(old, sources, want)
	}
	if want[recordName], err = newRecord(o.Version, want).encode(); err != nil {
		return err
	}
	c.want = want
	problems = append(problems, c.present.conflicts(want)...)
	for _, old := range c.retired {
		problems = append(problems, old.conflicts(nil)...)
	}
	return errors.Join(problems...)
}

// carryBinaries keeps the binaries of an earlier run for as long as the sources
// that they came with. So a check needs no --prebuilt, runs on different CPUs
// add up, and an upgrade never leaves an old binary in use.
func (c *Change) carryBinaries(old *installed, sources record, want manifest) {
	for _, name := range old.record.paths() {
		if _, replaced := want[name]; replaced || !isPrebuilt(name) {
			continue
		}
		var why string
		switch {
		case !old.record.sameSources(sources):
			why = "was built from other sources and is removed"
		case !old.intact(name):
			why = "is missing (does the tree's version control ignore it?)"
		default:
			want[name] = old.files[name]
			continue
		}
		c.note(path.Join(old.dir, name) + " " + why + ", so the tree's users on that CPU need Go. Run with --prebuilt there to add it again.")
	}
}
