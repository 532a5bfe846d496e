package host

import (
	"errors"
	"slices"

	"rules_rocm/rocm_config/internal/format/binfmt"
)

// Cached returns the files that the ld.so.cache at p lists for a soname. It reports false if the cache cannot
// be read. A snapshot keeps only the sonames that were looked up.
func (h *Host) Cached(p, soname string) ([]string, bool) {
	at, err := h.regularAt(p)
	if err != nil {
		return nil, false
	}
	q := h.question(p)
	if q.use != useCache {
		q.use = useCache
		q.cache, _ = h.tree.cache(at) // it stays nil if it cannot be read
	}
	if !slices.Contains(q.sonames, soname) {
		q.sonames = append(q.sonames, soname)
	}
	return q.cache[soname], q.cache != nil
}

func (d disk) cache(p string) (binfmt.LoaderCache, error) {
	data, err := d.read(p, maxFileSize)
	if err != nil {
		return nil, err
	}
	return binfmt.ReadLoaderCache(data)
}

func (m memory) cache(p string) (binfmt.LoaderCache, error) {
	n, err := m.readable(p)
	if err != nil {
		return nil, err
	}
	if n.cache == nil {
		return nil, errors.New("not a cache")
	}
	return n.cache, nil
}

// askedOfCache returns the entries of the cache that were looked up, or nil if it could not be read.
func (q *question) askedOfCache() binfmt.LoaderCache {
	if q.cache == nil {
		return nil
	}
	asked := binfmt.LoaderCache{}
	for _, soname := range q.sonames {
		if files := q.cache[soname]; files != nil {
			asked[soname] = files
		}
	}
	return asked
}
