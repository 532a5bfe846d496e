package pch

import (
	"errors"
	"io/fs"
	"os"
	"path"
	"slices"
	"strings"

	"rules_rocm/internal/format/cpp"
	"rules_rocm/internal/tables/clangopt"
)

// Lookups are the names in __has_include, and those in #include that may have led to one of the headers.
type Lookups struct {
	Angled []string `json:"angled"`
	Quoted []string `json:"quoted"`
}

// headerText is what the text of some headers shows, without preprocessing.
type headerText struct {
	lookups Lookups
	// pushedMacros are the operands of #pragma push_macro, which -E does not print.
	pushedMacros []string
	// dependsOnSource is set if a header expands differently from one source to the next.
	dependsOnSource bool
}

// readHeaders scans the headers. forced are the values of the -include options.
func readHeaders(headers, forced []string) (headerText, error) {
	found := headerText{lookups: Lookups{Quoted: slices.Clone(forced)}}
	hasComputedInclude, baseNames := false, map[string]bool{}
	for _, header := range headers {
		baseNames[path.Base(header)] = true
	}
	for _, header := range headers {
		text, err := os.ReadFile(header)
		if err != nil {
			return headerText{}, err
		}
		for line := range cpp.Lines(string(text)) {
			hasComputedInclude = found.add(line, baseNames) || hasComputedInclude
		}
	}
	if hasComputedInclude { // any suffix of any header's path may have been the name
		for _, header := range headers {
			for name, more := header, true; more; _, name, more = strings.Cut(name, "/") {
				found.lookups.Angled = append(found.lookups.Angled, name)
			}
		}
	}
	for _, names := range []*[]string{&found.lookups.Angled, &found.lookups.Quoted, &found.pushedMacros} {
		slices.Sort(*names)
		*names = slices.Compact(*names)
	}
	return found, nil
}

// add records what a line looks up or pushes, and reports whether it includes a macro. baseNames are those of the headers that were read.
func (h *headerText) add(line cpp.Line, baseNames map[string]bool) (isComputed bool) {
	for i, token := range line.Tokens {
		var function string
		if i >= 2 && line.Tokens[i-1] == "(" {
			function = line.Tokens[i-2]
		}
		switch {
		case i == 0 && cpp.IsInclude(line.Directive) || strings.HasPrefix(function, "__has_include"):
			header, isLiteral := cpp.ParseHeader(token)
			isComputed = isComputed || !isLiteral
			if i == 0 && isLiteral && !baseNames[path.Base(header.Name)] { // its branch was not taken, or clang would have listed the file
				continue
			}
			if header.IsQuoted {
				h.lookups.Quoted = append(h.lookups.Quoted, header.Name)
			} else if isLiteral {
				h.lookups.Angled = append(h.lookups.Angled, header.Name)
			}
		case function == "push_macro":
			h.pushedMacros = append(h.pushedMacros, strings.Trim(token, `"`))
		case token == "__BASE_FILE__" || token == "__INCLUDE_LEVEL__":
			h.dependsOnSource = true
		}
	}
	return isComputed
}

// foundIn reports whether an include directory has a file that one of the lookups would find.
func (l Lookups) foundIn(dir clangopt.Option) bool {
	entries, err := os.ReadDir(dir.Value)
	if err != nil {
		return !errors.Is(err, fs.ErrNotExist)
	}
	names := l.Quoted
	if dir.Name != "-iquote" {
		names = slices.Concat(names, l.Angled)
	}
	return slices.ContainsFunc(names, func(name string) bool {
		first, _, _ := strings.Cut(name, "/")
		_, isEntry := slices.BinarySearchFunc(entries, first, func(e fs.DirEntry, name string) int { return strings.Compare(e.Name(), name) })
		if !isEntry && first != "." && first != ".." {
			return false
		}
		info, err := os.Stat(path.Join(dir.Value, name))
		return err == nil && !info.IsDir()
	})
}
