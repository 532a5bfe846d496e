package host

import (
	"maps"
	"path"
	"slices"
	"strconv"
	"strings"

	"rules_rocm/internal/format/version"
	"rules_rocm/internal/tables/envvar"
)

// Inputs lists what a configuration depends on, in the form in which Bazel can watch it.
type Inputs struct {
	Paths     []string      `json:"paths"` // watched for their existence and, if they are files, their contents
	Variables []envvar.Name `json:"variables"`
}

// maxWatchedSize is the size of the largest file that Bazel is told to watch, since it hashes each one at
// every start. A larger file is a library or a compiler, and upgrading that also changes a version file or a
// directory's name.
const maxWatchedSize = 8 << 20

// Inputs returns the paths and variables that have been read so far. Paths keep their symlinks, so that Bazel
// notices when a link changes. Paths that Bazel would fail to read are left out.
func (h *Host) Inputs() Inputs {
	paths := map[string]bool{}
	for _, p := range slices.Sorted(maps.Keys(h.accesses)) { // firstAbsent adds to the map, so a fixed order keeps the result stable
		entry := h.accesses[p]
		switch {
		case !entry.statDone || entry.unreadable || strings.HasPrefix(p, "/dev/") || strings.Contains(p, "/../"):
		case Absent(entry.err):
			paths[h.firstAbsent(p)] = true
		case entry.err == nil && (entry.info.Mode.IsDir() || entry.info.Mode.IsRegular() && entry.info.Size <= maxWatchedSize):
			paths[p] = true
			for _, name := range entry.successors() {
				paths[path.Join(p, name)] = true
			}
		}
	}
	return Inputs{append([]string{}, slices.Sorted(maps.Keys(paths))...), append([]envvar.Name{}, h.variables...)}
}

// successors returns the next name in each numbered series of a listed directory, such as the node that
// another GPU would get. Bazel watches these names instead of the listing, because it fails on a watched
// listing once the directory is gone.
func (a *access) successors() []string {
	var names []string
	for _, prefix := range a.prefixes {
		last := -1
		for _, name := range a.names {
			if number, ok := strings.CutPrefix(name, prefix); ok && number != "" && number[0] >= '0' && number[0] <= '9' {
				last = max(last, version.Major(number))
			}
		}
		if last >= 0 {
			names = append(names, prefix+strconv.Itoa(last+1))
		}
	}
	return names
}

// firstAbsent returns the outermost missing directory of p. Watching it is enough, since nothing can appear
// inside it before it exists.
func (h *Host) firstAbsent(p string) string {
	for p != "/" {
		if info, err := h.Stat(path.Dir(p)); err == nil && info.Mode.IsDir() {
			break
		}
		p = path.Dir(p)
	}
	return p
}
