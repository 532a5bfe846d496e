// Package fingerprint hashes files that are no inputs of any action, such as a local clang and the system
// headers. The hash is an input of the compiles, and so part of their keys.
// bzl/private/fingerprint.bzl explains how Bazel notices that one of the files has changed.
package fingerprint

import (
	"crypto/sha256"
	"encoding/hex"
	"fmt"
	"io"
	"io/fs"
	"maps"
	"os"
	"path"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
)

// MaxFiles is far above the largest /usr/include. The manual states it.
const MaxFiles = 500_000

// A Fingerprint is the hash of a Set.
type Fingerprint struct {
	SHA256 string `json:"sha256"`
	// Directories are those whose files it covers, both as they were given and with links resolved.
	Directories []string `json:"directories"`
}

// Covers reports whether a file, named by an absolute path, is in one of the directories.
func (f Fingerprint) Covers(file string) bool {
	inside := func(file string) bool {
		return slices.ContainsFunc(f.Directories, func(dir string) bool {
			rest, ok := strings.CutPrefix(file, dir+"/")
			return ok && filepath.IsLocal(rest)
		})
	}
	if inside(file) {
		return true
	}
	resolved, err := filepath.EvalSymlinks(file)
	return err == nil && inside(resolved)
}

// A Set is some files of this machine. A relative path is a declared input, which Bazel tracks itself, so it is ignored.
type Set struct {
	files, directories, walked map[string]bool
	// simple is true for a directory below which there are only directories, files and links to files,
	// all of which were added through it.
	simple map[string]bool
}

// NewSet returns an empty set.
func NewSet() *Set {
	return &Set{files: map[string]bool{}, directories: map[string]bool{}, walked: map[string]bool{}, simple: map[string]bool{}}
}

// AddFile adds a file, if it exists. It keeps the path as it is spelled, so that pointing a link elsewhere changes the hash.
func (s *Set) AddFile(file string) {
	if info, err := os.Stat(file); path.IsAbs(file) && err == nil && info.Mode().IsRegular() {
		s.files[file] = true
	}
}

// AddTree adds the files in and below a directory, if it exists.
func (s *Set) AddTree(dir string) error {
	resolved, err := filepath.EvalSymlinks(dir)
	if !path.IsAbs(dir) || err != nil {
		return nil
	}
	dir = strings.TrimSuffix(dir, "/")
	s.directories[dir], s.directories[resolved] = true, true
	if s.walk(dir, resolved); len(s.files) > MaxFiles {
		return fmt.Errorf("%s and the other include directories hold more files than the limit of %d: name narrower ones in the toolchain and in --copt", dir, MaxFiles)
	}
	return nil
}

// walk reads each real directory once, which also ends a loop of links. It skips a directory that it cannot
// read, since the compiler cannot read it either. It reports whether the directory is simple.
func (s *Set) walk(dir, resolved string) (isSimple bool) {
	if s.walked[resolved] || len(s.files) > MaxFiles {
		return false
	}
	s.walked[resolved] = true
	entries, err := os.ReadDir(dir)
	isSimple = err == nil
	for _, entry := range entries {
		name := dir + "/" + entry.Name() // path.Join would remove ".." as text, which is wrong after a link
		switch {
		case entry.Type().IsRegular():
			s.files[name] = true
		case entry.IsDir():
			isSimple = s.walk(name, path.Join(resolved, entry.Name())) && isSimple
		case entry.Type() == fs.ModeSymlink:
			s.AddFile(name)
			if target, err := filepath.EvalSymlinks(name); err == nil && !s.files[name] && !strings.HasPrefix(resolved, strings.TrimSuffix(target, "/")+"/") {
				s.walk(name, target)
			}
			isSimple = isSimple && s.files[name]
		default:
			isSimple = false
		}
	}
	s.simple[dir] = isSimple
	return isSimple
}

// Sum hashes the files with their paths.
func (s *Set) Sum() Fingerprint {
	files := slices.Sorted(maps.Keys(s.files))
	sums := make([][]byte, len(files))
	var group sync.WaitGroup
	var taken atomic.Int64 // libLLVM is larger than all headers together, so the files are not dealt out in advance
	for range runtime.GOMAXPROCS(0) {
		group.Go(func() {
			buffer := make([]byte, 256<<10)
			for i := taken.Add(1) - 1; i < int64(len(files)); i = taken.Add(1) - 1 {
				sums[i] = hashFile(files[i], buffer)
			}
		})
	}
	group.Wait()
	total := sha256.New()
	for i, file := range files {
		fmt.Fprintf(total, "%q %x\n", file, sums[i])
	}
	return Fingerprint{hex.EncodeToString(total.Sum(nil)), slices.Sorted(maps.Keys(s.directories))}
}

// hashFile returns nil for a file that cannot be read.
func hashFile(name string, buffer []byte) []byte {
	file, err := os.Open(name)
	if err != nil {
		return nil
	}
	defer func() { _ = file.Close() }()
	hash := sha256.New()
	if _, err := io.CopyBuffer(hash, io.LimitReader(file, 1<<62), buffer); err != nil { // LimitReader hides File.WriteTo, which would allocate a buffer for each file
		return nil
	}
	return hash.Sum(nil)
}
