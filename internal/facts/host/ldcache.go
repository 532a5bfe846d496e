package host

import (
	"errors"
	"slices"

	"rules_rocm/internal/format/binfmt"
)

// LoaderCacheEntries returns the files that the ld.so.cache at p lists for a soname. It reports false if the cache cannot
// be read. A snapshot keeps only the sonames that were looked up.
func (h *Host) LoaderCacheEntries(p, soname string) ([]string, bool) {
	at, err := h.locateRegular(p)
	if err != nil {
		return nil, false
	}
	entry := h.accessTo(p)
	if entry.use != useCache {
		entry.use = useCache
		entry.cache, _ = h.files.cache(at) // it stays nil if it cannot be read
	}
	if !slices.Contains(entry.sonames, soname) {
		entry.sonames = append(entry.sonames, soname)
	}
	return entry.cache[soname], entry.cache != nil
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

// cacheEntriesRead returns the entries of the cache that were looked up, or nil if it could not be read.
func (a *access) cacheEntriesRead() binfmt.LoaderCache {
	if a.cache == nil {
		return nil
	}
	entries := binfmt.LoaderCache{}
	for _, soname := range a.sonames {
		if files := a.cache[soname]; files != nil {
			entries[soname] = files
		}
	}
	return entries
}
