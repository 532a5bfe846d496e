package host

import (
	"slices"
	"sync"

	"rules_rocm/internal/format/binfmt"
	"rules_rocm/internal/tables/envvar"
)

// record holds every access made through a Host. It also caches the results.
type record struct {
	accesses   map[string]*access
	resolved   map[string]resolvedPath
	variables  []envvar.Name // sorted
	readErrors []Fault
	trace      *[]string

	mutex sync.Mutex // guards runs
	runs  []recordedRun
}

// use says how a path was read, beyond a stat.
type use uint8

const (
	useStat use = iota
	useText
	useLibrary
	useBitcode
	useListing
	useDevice
	useCache
)

// access is the record of one path, as the caller spelled it.
type access struct {
	statDone bool
	info     Info
	err      error

	use        use
	unreadable bool // it exists, but its contents could not be read
	library    binfmt.Library
	libraryErr error
	cache      binfmt.LoaderCache
	sonames    []string // those that were looked up in the cache
	names      []string // the entries of a directory
	prefixes   []string // those that the entries were filtered by
	listErr    error
}

func (r *record) accessTo(p string) *access {
	if r.trace != nil && !slices.Contains(*r.trace, p) {
		*r.trace = append(*r.trace, p)
	}
	entry := r.accesses[p]
	if entry == nil {
		if r.accesses == nil {
			r.accesses = map[string]*access{}
		}
		entry = new(access)
		r.accesses[p] = entry
	}
	return entry
}

// Trace calls search, and returns the paths that it accessed, in order.
func (h *Host) Trace(search func()) []string {
	var paths []string
	h.trace = &paths
	search()
	h.trace = nil
	return paths
}
