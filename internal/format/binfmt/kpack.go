package binfmt

import (
	"errors"
	"fmt"
	"io"

	"github.com/vmihailenco/msgpack/v5"
)

const (
	// KpackSection is the ELF section that holds a split library's reference to its kernel packs.
	KpackSection = ".rocm_kpack_ref"
	// KpackTargetPlaceholder stands for the target ID in a search path.
	KpackTargetPlaceholder = "@GFXARCH@"
	// maxKpackReference bounds the size of that section. A real one holds a few paths.
	maxKpackReference = 64 << 10
)

// KpackSearchPaths returns where the HIP runtime looks for a library's kernel packs, relative to the
// library's real directory. TheRock moves a library's code objects into one kernel pack for each GPU
// target, and leaves a MessagePack map of these paths in their place.
func KpackSearchPaths(section io.Reader) ([]string, error) {
	paths, err := decodeKpackReference(msgpack.NewDecoder(io.LimitReader(section, maxKpackReference)))
	if err == nil && len(paths) == 0 {
		err = errors.New("it names no kernel pack")
	}
	if err != nil {
		return nil, fmt.Errorf("section %s is damaged: %w", KpackSection, err)
	}
	return paths, nil
}

// decodeKpackReference reads one path at a time, so that a damaged count reserves no memory.
func decodeKpackReference(d *msgpack.Decoder) ([]string, error) {
	keys, err := d.DecodeMapLen()
	for ; err == nil && keys > 0; keys-- {
		var key string
		if key, err = d.DecodeString(); err != nil {
			break
		} else if key != "kpack_search_paths" {
			err = d.Skip()
			continue
		}
		var paths []string
		count, err := d.DecodeArrayLen()
		for ; err == nil && count > 0; count-- {
			var p string
			p, err = d.DecodeString()
			paths = append(paths, p)
		}
		return paths, err
	}
	return nil, err
}
