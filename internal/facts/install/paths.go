package install

import (
	"slices"
	"strings"
)

// prefixOf returns the prefix that p starts with, or else the root.
func (in *Install) prefixOf(p string) string {
	for _, prefix := range in.Prefixes {
		if Within(p, prefix) {
			return prefix
		}
	}
	return in.Root()
}

// Within reports whether p is dir or a path inside it. It compares text, and does not follow symlinks.
func Within(p, dir string) bool {
	return p == dir || strings.HasPrefix(p, strings.TrimSuffix(dir, "/")+"/")
}

func appendNew(list []string, more ...string) []string {
	for _, item := range more {
		if !slices.Contains(list, item) {
			list = append(list, item)
		}
	}
	return list
}
