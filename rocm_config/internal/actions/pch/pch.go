// Package pch decides whether a precompiled header gives a compile the meaning that it has without one.
//
// Clang's own check is too lenient for that: it accepts more macros and other include directories
// than the header was made with, whether or not they would have changed it.
package pch

import (
	"bytes"
	"maps"
	"os"
	"path"
	"slices"
	"strings"
)

// WorkingDir is how a precompiled header names the working directory, so that it is valid in any sandbox.
const WorkingDir = "/proc/self/cwd/"

// A SearchDir is an include directory.
type SearchDir struct {
	Option string `json:"option"` // such as "-isystem"
	Path   string `json:"path"`
}

// A Command holds the parts of a command line that can change a precompiled header.
type Command struct {
	// Options are all that are neither macros, include directories nor warnings.
	Options []string `json:"options"`
	// Macros maps each name to the last -D or -U option for it.
	Macros map[string]string `json:"macros"`
	Search []SearchDir       `json:"search"`
}

// A Manifest describes a precompiled header. The zero value stands for one that could not be made.
type Manifest struct {
	Command Command `json:"command"`
	// Header is the project's header that it holds, or "" if it has only those of clang and HIP.
	Header string `json:"header"`
	// Files are the precompiled header, and the one that it extends, if any.
	Files []string `json:"files"`
	// Read are the headers in it.
	Read []string `json:"read"`
	// Lookups are the names that those headers may have included, whether or not they were found.
	Lookups Lookups `json:"lookups"`
}

// Fits reports whether a compile with this command may use the precompiled header.
func (m Manifest) Fits(c Command) bool {
	if len(m.Files) == 0 || !slices.Equal(m.Command.Options, c.Options) {
		return false
	}
	added, isSuperset := addedDirs(m.Command.Search, c.Search)
	return isSuperset && !slices.ContainsFunc(added, m.Lookups.foundIn) && !m.mentions(changedMacros(m.Command.Macros, c.Macros))
}

// addedDirs returns the directories that a compile adds to those of the precompiled header, and whether it
// keeps the latter in their order.
func addedDirs(precompiled, compile []SearchDir) (added []SearchDir, isSuperset bool) {
	for _, dir := range compile {
		if len(precompiled) > 0 && precompiled[0] == dir {
			precompiled = precompiled[1:]
		} else {
			added = append(added, dir)
		}
	}
	return added, len(precompiled) == 0
}

func changedMacros(before, after map[string]string) []string {
	names := slices.AppendSeq(slices.Collect(maps.Keys(before)), maps.Keys(after))
	return slices.DeleteFunc(names, func(name string) bool { return before[name] == after[name] })
}

// mentions reports whether any of the names occurs in what was precompiled. A name that ## pasted
// together is in no header's text, but clang stores it among the identifiers, each of which ends with a NUL.
func (m Manifest) mentions(names []string) bool {
	if len(names) == 0 {
		return false
	}
	mentionedIn := func(text []byte) bool {
		return slices.ContainsFunc(names, func(name string) bool { return hasWord(text, name) })
	}
	for _, option := range m.Command.Macros {
		if mentionedIn([]byte(option[len("-D"):])) {
			return true
		}
	}
	for _, header := range m.Read {
		if text, err := os.ReadFile(header); err != nil || mentionedIn(text) {
			return true
		}
	}
	for _, file := range m.Files {
		data, err := os.ReadFile(file)
		if err != nil || slices.ContainsFunc(names, func(name string) bool { return bytes.Contains(data, []byte(name+"\x00")) }) {
			return true
		}
	}
	return false
}

func hasWord(text []byte, word string) bool {
	isLetter := func(i int) bool {
		return i >= 0 && i < len(text) && (text[i] == '_' || '0' <= text[i] && text[i] <= '9' || 'a' <= text[i]|0x20 && text[i]|0x20 <= 'z')
	}
	for start := 0; start < len(text); start++ {
		i := bytes.Index(text[start:], []byte(word))
		if i < 0 {
			break
		}
		if start += i; !isLetter(start-1) && !isLetter(start+len(word)) {
			return true
		}
	}
	return false
}

// Relative returns a path that clang took from a precompiled header as the command line would spell it.
func Relative(file string) string {
	if rest, ok := strings.CutPrefix(file, WorkingDir); ok {
		return path.Clean(rest)
	}
	return file
}
