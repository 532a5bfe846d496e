package host

import (
	"errors"
	"slices"

	"rules_rocm/rocm_config/internal/format/binfmt"
)

// Cached returns the files that the loader's cache at p has for a soname. It reports false if there
// is no cache that can be read. A snapshot keeps only the sonames that were asked for.
func (h *Host) Cached(p, soname string) ([]string, bool) {
	at, err := h.regularAt(p)
	if err != nil {
		return nil, false
	}
	q := h.question(p)
	if q.use != useCache {
		q.use = useCache
		q.cache, _ = h.tree.cache(at) // nil says that it cannot be read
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

// askedOfCache returns the part of the cache that was asked for, or nil if it could not be read.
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
