package main

import (
	"archive/tar"
	"bytes"
	"compress/gzip"
	"crypto/sha256"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"
	"time"
)

// files maps slash-separated paths to contents.
type files map[string][]byte

func (f files) names() []string { return slices.Sorted(maps.Keys(f)) }

// mode makes programs and scripts executable. It looks at the contents, because embedded files have no mode.
func (f files) mode(name string) fs.FileMode {
	if bytes.HasPrefix(f[name], []byte("\x7fELF")) || bytes.HasPrefix(f[name], []byte("#!")) {
		return 0o755
	}
	return 0o644
}

func (f files) write(dir string) error {
	for name, data := range f {
		to := filepath.Join(dir, name)
		if err := os.MkdirAll(filepath.Dir(to), 0o777); err != nil {
			return err
		}
		if err := os.WriteFile(to, data, f.mode(name)); err != nil {
			return err
		}
	}
	return nil
}

// checksums returns the text that "sha256sum --check" reads.
func (f files) checksums() string {
	var text strings.Builder
	for _, name := range f.names() {
		fmt.Fprintf(&text, "%x  %s\n", sha256.Sum256(f[name]), name)
	}
	return text.String()
}

// archive returns the files as a .tar.gz. To be reproducible, it records no owner and a fixed time.
func (f files) archive() ([]byte, error) {
	var out bytes.Buffer
	compressor := gzip.NewWriter(&out)
	w := tar.NewWriter(compressor)
	// GNU tar warns about a time stamp of 1970.
	stamp := time.Date(2000, time.January, 1, 0, 0, 0, 0, time.UTC)
	for _, name := range f.names() {
		header := &tar.Header{Name: path.Join(topDir, name), Size: int64(len(f[name])), Mode: int64(f.mode(name)), ModTime: stamp}
		if err := w.WriteHeader(header); err != nil {
			return nil, err
		}
		if _, err := w.Write(f[name]); err != nil {
			return nil, err
		}
	}
	err := errors.Join(w.Close(), compressor.Close())
	return out.Bytes(), err
}
