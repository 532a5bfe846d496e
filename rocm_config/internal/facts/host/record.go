package host

import (
	"slices"
	"sync"

	"rules_rocm/rocm_config/internal/format/binfmt"
	"rules_rocm/rocm_config/internal/tables/envvar"
)

// record holds every access made through a Host. It also caches the results.
type record struct {
	questions    map[string]*question
	destinations map[string]destination
	variables    []envvar.Name // sorted
	faults       []Fault
	trace        *[]string

	mutex sync.Mutex // guards runs
	asked []reply
}

// use says how a path was read, beyond a stat.
type use uint8

const (
	useNone use = iota
	useText
	useLibrary
	useBitcode
	useListing
	useDevice
	useCache
)

// question is the record of one path, as the caller spelled it.
type question struct {
	answered bool
	info     Info
	err      error

	use        use
	refused    bool // it exists, but its contents could not be read
	library    binfmt.Library
	libraryErr error
	cache      binfmt.LoaderCache
	sonames    []string // those that were looked up in the cache
	names      []string // the entries of a directory
	prefixes   []string // those that the entries were filtered by
	listErr    error
}

func (r *record) question(p string) *question {
	if r.trace != nil && !slices.Contains(*r.trace, p) {
		*r.trace = append(*r.trace, p)
	}
	q := r.questions[p]
	if q == nil {
		if r.questions == nil {
			r.questions = map[string]*question{}
		}
		q = new(question)
		r.questions[p] = q
	}
	return q
}

// Trace calls search, and returns the paths that it accessed, in order.
func (h *Host) Trace(search func()) []string {
	var paths []string
	h.trace = &paths
	search()
	h.trace = nil
	return paths
}
