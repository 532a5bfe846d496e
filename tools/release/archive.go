package main

import (
	"archive/tar"
	"bytes"
	"compress/gzip"
	"errors"
	"path"
	"time"
)

// archive returns the files as a .tar.gz that records no owner and no time of its making.
func (f files) archive() ([]byte, error) {
	var out bytes.Buffer
	compressor, err := gzip.NewWriterLevel(&out, gzip.BestCompression)
	if err != nil {
		return nil, err
	}
	w := tar.NewWriter(compressor)
	// Not 1970, which tar warns about.
	stamp := time.Date(2000, time.January, 1, 0, 0, 0, 0, time.UTC)
	for _, name := range f.names() {
		header := &tar.Header{Name: path.Join(topDir, name), Size: int64(len(f[name])), Mode: int64(modeOf(name)), ModTime: stamp}
		if err := w.WriteHeader(header); err != nil {
			return nil, err
		}
		if _, err := w.Write(f[name]); err != nil {
			return nil, err
		}
	}
	err = errors.Join(w.Close(), compressor.Close())
	return out.Bytes(), err
}
