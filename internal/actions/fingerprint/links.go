package fingerprint

import (
	"maps"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"golang.org/x/sys/unix"
)

// Link fills a directory with links through which Bazel reaches every readable file of the set.
//
// Bazel resolves each of these links in every build, which is slow for thousands of headers. With
// mayLinkDirectories, one link therefore stands for a whole directory. Bazel fails on a dangling link,
// a loop or an unreadable file in an output, so a directory with one of those is linked file by file.
func (s *Set) Link(linksDir string, mayLinkDirectories bool) error {
	linkable := map[string]bool{}
	if mayLinkDirectories {
		linkable = maps.Clone(s.simple)
	}
	var readable []string
	for file := range s.files {
		if unix.Access(file, unix.R_OK) == nil {
			readable = append(readable, file)
			continue
		}
		for dir := parent(file); dir != ""; dir = parent(dir) {
			linkable[dir] = false
		}
	}
	targets := map[string]bool{}
	for _, target := range readable {
		for linkable[parent(target)] {
			target = parent(target)
		}
		targets[target] = true
	}
	for i, target := range slices.Sorted(maps.Keys(targets)) {
		if err := os.Symlink(withoutDots(target), path.Join(linksDir, strconv.Itoa(i))); err != nil {
			return err
		}
	}
	return nil
}

// parent removes the last name of a path. Unlike path.Dir, it keeps each ".." in the rest.
func parent(file string) string { return file[:max(strings.LastIndexByte(file, '/'), 0)] }

// withoutDots resolves a path up to its last "..". Bazel would remove those from a link's target as text, even after another link.
func withoutDots(file string) string {
	const up = "/../"
	if i := strings.LastIndex(file+"/", up); i >= 0 {
		if dir, err := filepath.EvalSymlinks(file[:i] + up); err == nil {
			return path.Join(dir, file[i+len(up)-1:])
		}
	}
	return file
}
