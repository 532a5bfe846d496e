package vendoring

import (
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"path"
	"slices"
	"strings"
)

const prebuiltDir = "prebuilt/"

// rootBuildFile keeps the copy out of a parent package's globs, and out of Gazelle's reach.
const rootBuildFile = `# A copy of rules_rocm, written by "rocm_config vendor". Run that command again
# to upgrade it; it refuses to overwrite a file that was edited here.

# gazelle:ignore
# gazelle:exclude **
`

// A manifest maps each path in a copy to its contents.
type manifest map[string][]byte

func (m manifest) paths() []string { return slices.Sorted(maps.Keys(m)) }

func isPrebuilt(name string) bool { return strings.HasPrefix(name, prebuiltDir) }

func modeOf(name string) fs.FileMode {
	if isPrebuilt(name) {
		return 0o755
	}
	return 0o644
}

// planCopy decides what the copy must hold, and checks that writing it destroys no file of the user's.
func (c *Change) planCopy(t *tree, files manifest) (err error) {
	c.present = new(installedCopy)
	if slices.Contains(t.copies, c.into) {
		if c.present, err = readInstalled(c.dir, c.into); err != nil {
			return err
		}
	}
	c.want = manifest{}
	for name, data := range files { // This binary may have been built from a checkout with CRLF line ends.
		c.want[name] = withUnixLineEnds(name, data)
	}
	c.want["BUILD.bazel"] = []byte(rootBuildFile)
	c.keepPrebuiltBinaries()
	if c.want[recordName], err = newRecord(c.version, c.want).encode(); err != nil {
		return err
	}
	return errors.Join(c.conflicts()...)
}

// keepPrebuiltBinaries keeps the binaries from an earlier run as long as the sources are unchanged. So --check needs no
// --prebuilt, runs on different CPUs each add a binary, and an upgrade never leaves an old binary in use.
func (c *Change) keepPrebuiltBinaries() {
	sameSources := c.present.record.sameSources(newRecord(c.version, c.want))
	for _, name := range c.present.record.paths() {
		if _, replaced := c.want[name]; replaced || !isPrebuilt(name) {
			continue
		}
		var why string
		switch {
		case !sameSources:
			why = "was built from other sources and is removed"
		case !c.present.intact(name):
			why = "is missing (does the tree's version control ignore it?)"
		default:
			c.want[name] = c.present.files[name]
			continue
		}
		c.note(path.Join(c.into, name) + " " + why + ", so the tree's users on that CPU need Go. Run with --prebuilt there to add it again.")
	}
}

// conflicts returns the user's work that the change would destroy. A file that
// already has the wanted contents is no conflict, whoever wrote it.
func (c *Change) conflicts() []error {
	var problems []error
	for _, name := range c.present.paths() {
		data, wanted := c.want[name]
		switch {
		case c.present.intact(name), wanted && c.present.holds(name, data):
		case c.present.wasCopied(name):
			problems = append(problems, fmt.Errorf("%s was changed after it was copied: undo the change, or delete the file to have it replaced", path.Join(c.into, name)))
		case wanted:
			problems = append(problems, fmt.Errorf("%s was not copied by vendor, and the rules need that name: move it away", path.Join(c.into, name)))
		}
	}
	return problems
}
