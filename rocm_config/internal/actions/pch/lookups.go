package pch

import (
	"bytes"
	"errors"
	"io/fs"
	"os"
	"path"
	"slices"
	"strings"
)

// Lookups are names in #include and __has_include. Those in branches that were not taken are among them.
type Lookups struct {
	Angled []string `json:"angled"`
	Quoted []string `json:"quoted"`
}

// ErrDependsOnSource is the result of scanning a header that differs from one source to the next.
var ErrDependsOnSource = errors.New("it uses __BASE_FILE__")

// Scan adds the names that some headers look up. forced are the values of the -include options.
func (l Lookups) Scan(headers, forced []string) (Lookups, error) {
	l = Lookups{slices.Clone(l.Angled), slices.Concat(l.Quoted, forced)}
	isComputed := false
	for _, header := range headers {
		text, err := os.ReadFile(header)
		if err != nil {
			return l, err
		}
		if hasWord(text, "__BASE_FILE__") {
			return l, ErrDependsOnSource
		}
		isComputed = l.scanText(text) || isComputed
	}
	if isComputed { // with #include MACRO, any suffix of any header's path may have been the name
		for _, header := range headers {
			for name, more := header, true; more; _, name, more = strings.Cut(name, "/") {
				l.Angled = append(l.Angled, name)
			}
		}
	}
	slices.Sort(l.Angled)
	slices.Sort(l.Quoted)
	return Lookups{slices.Compact(l.Angled), slices.Compact(l.Quoted)}, nil
}

// scanText reports whether the text has an #include of a macro.
func (l *Lookups) scanText(text []byte) (isComputed bool) {
	for {
		before, after, found := bytes.Cut(text, []byte("include"))
		if !found {
			return isComputed
		}
		text = after
		line, _, _ := bytes.Cut(after, []byte("\n"))
		operand := strings.TrimLeft(strings.TrimPrefix(string(line), "_next"), " \t(")
		if name, _, closed := strings.Cut(strings.TrimPrefix(operand, "<"), ">"); closed && operand[0] == '<' {
			l.Angled = append(l.Angled, name)
		} else if name, _, closed := strings.Cut(strings.TrimPrefix(operand, `"`), `"`); closed && operand[0] == '"' {
			l.Quoted = append(l.Quoted, name)
		} else if lineStart := before[bytes.LastIndexByte(before, '\n')+1:]; string(bytes.TrimSpace(lineStart)) == "#" {
			isComputed = true
		}
	}
}

// foundIn reports whether a directory has a file that one of the lookups would find.
func (l Lookups) foundIn(dir SearchDir) bool {
	entries, err := os.ReadDir(dir.Path)
	if err != nil {
		return !errors.Is(err, fs.ErrNotExist)
	}
	names := l.Quoted
	if dir.Option != "-iquote" {
		names = slices.Concat(names, l.Angled)
	}
	return slices.ContainsFunc(names, func(name string) bool {
		first, _, _ := strings.Cut(name, "/")
		_, isEntry := slices.BinarySearchFunc(entries, first, func(e fs.DirEntry, name string) int { return strings.Compare(e.Name(), name) })
		if !isEntry && first != "." && first != ".." {
			return false
		}
		info, err := os.Stat(path.Join(dir.Path, name))
		return err == nil && !info.IsDir()
	})
}
