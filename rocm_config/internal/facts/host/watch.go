package host

import (
	"maps"
	"path"
	"slices"
	"strconv"
	"strings"

	"rules_rocm/rocm_config/internal/format/version"
	"rules_rocm/rocm_config/internal/tables/envvar"
)

// Inputs is what an answer depends on, in the form in which Bazel can watch it.
type Inputs struct {
	Paths     []string      `json:"paths"` // whether they exist, and the content of files
	Variables []envvar.Name `json:"variables"`
}

// maxWatchedSize is the largest file to have Bazel hash at each start. A larger one is a library
// or a compiler, whose upgrade also changes a version file or a directory's name.
const maxWatchedSize = 8 << 20

// Inputs returns what has been asked so far, as it was spelled, so that a flipped link is noticed.
// It leaves out what Bazel would fail to read.
func (h *Host) Inputs() Inputs {
	paths := map[string]bool{}
	for _, p := range slices.Sorted(maps.Keys(h.questions)) { // firstAbsent asks more questions, so the order shows
		q := h.questions[p]
		switch {
		case !q.answered || q.refused || strings.HasPrefix(p, "/dev/") || strings.Contains(p, "/../"):
		case Absent(q.err):
			paths[h.firstAbsent(p)] = true
		case q.err == nil && (q.info.Mode.IsDir() || q.info.Mode.IsRegular() && q.info.Size <= maxWatchedSize):
			paths[p] = true
			for _, name := range q.successors() {
				paths[path.Join(p, name)] = true
			}
		}
	}
	return Inputs{append([]string{}, slices.Sorted(maps.Keys(paths))...), slices.Clone(h.variables)}
}

// successors returns the next name of each numbered series that was listed, such as a further GPU's
// node. They stand for the listing itself: Bazel fails on a watched listing once its directory is gone.
func (q *question) successors() []string {
	var names []string
	for _, prefix := range q.prefixes {
		last := -1
		for _, name := range q.names {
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

// firstAbsent returns the outermost missing directory of p: nothing below can appear before it does.
func (h *Host) firstAbsent(p string) string {
	for p != "/" {
		if info, err := h.Stat(path.Dir(p)); err == nil && info.Mode.IsDir() {
			break
		}
		p = path.Dir(p)
	}
	return p
}
