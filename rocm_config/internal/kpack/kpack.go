// Package kpack reads the reference that a split library holds in place of its device code.
//
// TheRock moves a library's code objects into kernel packs, one archive for each target, and
// leaves a MessagePack map that says where the HIP runtime is to look for them.
package kpack

import (
	"errors"
	"fmt"
	"io"

	"github.com/vmihailenco/msgpack/v5"
)

const (
	// Section is the ELF section that holds the reference.
	Section = ".rocm_kpack_ref"
	// Placeholder stands for the target ID in a search path.
	Placeholder = "@GFXARCH@"
	// maxReference is far above the few paths that a real reference has.
	maxReference = 64 << 10
)

// SearchPaths returns the paths in a reference. They are relative to the library's real directory.
func SearchPaths(section io.Reader) ([]string, error) {
	paths, err := decode(msgpack.NewDecoder(io.LimitReader(section, maxReference)))
	if err == nil && len(paths) == 0 {
		err = errors.New("it names no kernel pack")
	}
	if err != nil {
		return nil, fmt.Errorf("section %s is damaged: %w", Section, err)
	}
	return paths, nil
}

// decode reads one path at a time, so that a damaged count reserves no memory.
func decode(d *msgpack.Decoder) ([]string, error) {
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
