package binfmt

import (
	"bytes"
	"encoding/binary"
	"errors"
)

// The layout of ld.so.cache. Up to glibc 2.31, ldconfig wrote a table in an older format first.
const (
	cacheMagic, cacheHeaderSize, cacheEntrySize = "glibc-ld.so.cache1.1", 48, 24
	olderMagic, olderHeaderSize, olderEntrySize = "ld.so-1.7.0", 16, 12
	maxCachedPath                               = 4096
)

// glibcHWCapsEntry marks an entry from a glibc-hwcaps subdirectory (DL_CACHE_HWCAP_EXTENSION).
const glibcHWCapsEntry = 1 << 62

var errNotCache = errors.New("not a cache of glibc's loader")

// LoaderCache lists the files for each soname, in the order of the cache.
type LoaderCache map[string][]string

// ReadLoaderCache reads ld.so.cache. It leaves out the entries of the legacy hwcap mechanism, such as
// those in haswell/ and tls/, which glibc ignores since 2.37.
func ReadLoaderCache(data []byte) (LoaderCache, error) {
	order := binary.LittleEndian
	if len(data) >= olderHeaderSize && bytes.HasPrefix(data, []byte(olderMagic)) {
		end := (olderHeaderSize + uint64(order.Uint32(data[12:]))*olderEntrySize + 7) &^ 7
		data = data[min(end, uint64(len(data))):]
	}
	if len(data) < cacheHeaderSize || !bytes.HasPrefix(data, []byte(cacheMagic)) {
		return nil, errNotCache
	}
	count := uint64(order.Uint32(data[len(cacheMagic):]))
	if cacheHeaderSize+count*cacheEntrySize > uint64(len(data)) {
		return nil, errNotCache
	}
	all := string(data) // the names are slices of this, so overlapping ones cost no memory
	stringAt := func(field []byte) string {
		start := min(int(order.Uint32(field)), len(data))
		return all[start : start+max(bytes.IndexByte(data[start:min(start+maxCachedPath, len(data))], 0), 0)]
	}
	cache := LoaderCache{}
	for i := range count {
		entry := data[cacheHeaderSize+i*cacheEntrySize:]
		name, file := stringAt(entry[4:]), stringAt(entry[8:])
		if name == "" || file == "" {
			return nil, errNotCache
		}
		if hwcap := order.Uint64(entry[16:]); hwcap == 0 || hwcap&glibcHWCapsEntry != 0 {
			cache[name] = append(cache[name], file)
		}
	}
	return cache, nil
}
