package host

import (
	"maps"
	"path"
	"slices"
	"strings"
	"sync"

	"rules_rocm/rocm_config/internal/binfmt"
	"rules_rocm/rocm_config/internal/envvar"
)

// record is everything that a Host was asked. It is also the cache of the answers.
type record struct {
	questions    map[string]*question
	destinations map[string]destination
	variables    []envvar.Name // sorted
	faults       []Fault
	trace        *[]string

	mutex sync.Mutex // guards asked
	asked []reply
}

// use is what was wanted from a path, beyond whether it exists.
type use uint8

const (
	useNone use = iota
	useText
	useLibrary
	useBitcode
	useListing
	useDevice
)

// question is what was asked about one path, as it was spelled.
type question struct {
	answered bool
	info     Info
	err      error

	use        use
	refused    bool // it exists, but its content could not be had
	library    binfmt.Library
	libraryErr error
	names      []string
	prefixes   []string
	listErr    error
}

func (r *record) question(p string) *question {
	if r.trace != nil && !slices.Contains(*r.trace, p) {
		*r.trace = append(*r.trace, p)
	}
	q := r.questions[p]
	if q == nil {
		if r.questions == nil {
			r.questions = make(map[string]*question, 56)
		}
		q = new(question)
		r.questions[p] = q
	}
	return q
}

// Trace calls search and returns the paths that it asked about, in order.
func (h *Host) Trace(search func()) []string {
	var paths []string
	h.trace = &paths
	search()
	h.trace = nil
	return paths
}

// Inputs is what an answer depends on: if none of it changes, neither does the answer.
type Inputs struct {
	Paths     []string      `json:"paths"`    // whether they exist, and the content of files
	Listings  []string      `json:"listings"` // the names in these directories
	Variables []envvar.Name `json:"variables"`
}

// maxWatchedSize is the largest file to have Bazel hash at each start. A larger one, and any
// library, is watched through the names beside it, which change with its version.
const maxWatchedSize = 8 << 20

// Inputs returns what has been asked so far, as it was spelled, so that a flipped link is noticed.
// It leaves out what Bazel would fail to read.
func (h *Host) Inputs() Inputs {
	paths, listings := map[string]bool{}, map[string]bool{}
	for _, p := range slices.Collect(maps.Keys(h.questions)) {
		q := h.questions[p]
		switch {
		case !q.answered || q.refused || strings.HasPrefix(p, "/dev/") || strings.Contains(p, "/../"):
		case Absent(q.err):
			paths[h.firstAbsent(p)] = true
		case q.err != nil:
		case q.use == useListing:
			listings[p] = true
		case q.use == useLibrary || q.info.Size > maxWatchedSize && q.use != useText:
			listings[path.Dir(p)] = true
		case q.info.Mode.IsRegular() || q.info.Mode.IsDir():
			paths[p] = true
		}
	}
	return Inputs{
		Paths:     slices.AppendSeq([]string{}, slices.Values(slices.Sorted(maps.Keys(paths)))),
		Listings:  slices.AppendSeq([]string{}, slices.Values(slices.Sorted(maps.Keys(listings)))),
		Variables: slices.Clone(h.variables),
	}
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
