// Package xlatree reads what a checkout of XLA, TSL or TensorFlow expects of ROCm. It reads the text of the
// tree's own ROCm rules, which rules_rocm replaces, and runs only its list of downloads.
package xlatree

import (
	"path"
	"regexp"
	"strconv"
	"strings"
)

// These are the files of the tree's own ROCm rules, relative to the root of XLA or TSL.
const (
	RuleFile      = "third_party/gpus/rocm_configure.bzl"
	DefsFile      = "third_party/gpus/rocm/build_defs.bzl.tpl"
	targetsFile   = "third_party/gpus/rocm/BUILD.tpl"
	headerFile    = "third_party/gpus/rocm/rocm_config.h.tpl"
	crosstoolFile = "third_party/gpus/crosstool/BUILD.rocm.tpl"
)

// A Tree returns the text of a file, given its path relative to the root of the checkout. The text has "\n"
// line ends and no byte-order mark. It is "" for a missing file.
type Tree func(name string) string

// A File is a file of the tree, with its comments removed and its line numbers kept. The zero value is a
// missing file.
type File struct{ Name, Text string }

var (
	starlarkComment = regexp.MustCompile(`(?m)^[ \t]*#.*$|[ \t]#[^"'\n]*$`)
	cComment        = regexp.MustCompile(`(?m)^[ \t]*//.*$|(?s:/\*.*?\*/)`)
)

// Find returns the first of the names that exists at the root, or in the copy of XLA or TSL under
// third_party.
func (t Tree) Find(names ...string) File {
	for _, root := range []string{".", "third_party/xla", "third_party/xla/third_party/tsl", "third_party/tsl"} {
		for _, name := range names {
			if f := t.open(path.Join(root, name)); f.Exists() {
				return f
			}
		}
	}
	return File{}
}

func (t Tree) open(name string) File {
	text := t(name)
	if text == "" {
		return File{}
	}
	comment := starlarkComment
	if strings.HasSuffix(name, ".cc") || strings.HasSuffix(name, ".h.tpl") {
		comment = cComment
	}
	return File{name, comment.ReplaceAllStringFunc(text, func(c string) string { return strings.Repeat("\n", strings.Count(c, "\n")) })}
}

// Exists reports whether the file was found.
func (f File) Exists() bool { return f.Name != "" }

// Has reports whether a word occurs outside the comments.
func (f File) Has(word string) bool { return strings.Contains(f.Text, word) }

// Place returns "FILE:LINE" for the first occurrence of a word, or a phrase that says that the file lacks it.
func (f File) Place(word string) string {
	before, _, found := strings.Cut(f.Text, word)
	if !found {
		return "no " + word + " in " + f.Name
	}
	return f.line(strings.Count(before, "\n") + 1)
}

func (f File) line(n int) string { return f.Name + ":" + strconv.Itoa(n) }
