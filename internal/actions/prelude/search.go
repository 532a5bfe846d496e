package prelude

import (
	"os"
	"path"
	"slices"
	"strings"

	"rules_rocm/internal/format/cpp"
	"rules_rocm/internal/tables/clangopt"
)

// A Search is the include directories of all passes of a compile.
type Search struct {
	quoted, angled []string
	// builtIn are the toolchain's own, which hold libc and the C++ library.
	builtIn []string
	// isFile remembers lookups, since the headers of the C++ library include each other thousands of times.
	isFile map[string]bool
}

// NewSearch returns the directories that some options add, followed by the toolchain's.
func NewSearch(options clangopt.List, builtIn []string) Search {
	search := Search{builtIn: builtIn, isFile: map[string]bool{}}
	for _, option := range options.With(clangopt.SearchDir) {
		if option.Name == "-iquote" {
			search.quoted = append(search.quoted, option.Value)
		} else {
			search.angled = append(search.angled, option.Value)
		}
	}
	return search
}

// find returns every file that an #include may mean, whatever the order of the directories in a pass, and for #include_next too.
func (s Search) find(header cpp.Header, from string) []string {
	dirs := slices.Concat(s.angled, s.builtIn)
	if path.IsAbs(header.Name) {
		dirs = []string{"/"}
	} else if header.IsQuoted {
		dirs = slices.Concat([]string{path.Dir(from)}, s.quoted, dirs)
	}
	var files []string
	for _, dir := range dirs {
		if file := path.Join(dir, header.Name); s.exists(file) && !slices.Contains(files, file) {
			files = append(files, file)
		}
	}
	return files
}

func (s Search) exists(file string) bool {
	isFile, isKnown := s.isFile[file]
	if !isKnown {
		info, err := os.Stat(file)
		isFile = err == nil && !info.IsDir()
		s.isFile[file] = isFile
	}
	return isFile
}

// isHIPHeader reports whether a file is one of those beside RuntimeHeader or below them.
func (s Search) isHIPHeader(file string) bool {
	dir, _, found := strings.Cut("/"+file, "/hip/")
	return found && s.exists(path.Join(strings.TrimPrefix(dir, "/"), RuntimeHeader))
}

// isCompilersHeader reports whether a file belongs to the C++ library or to clang, which know nothing of HIP's macros.
func isCompilersHeader(file string) bool {
	return strings.Contains(file, "/c++/") || strings.Contains(file, "/lib/clang/")
}

// isUsersMacro reports whether a macro that a file defines can be meant for HIP's headers. libc defines many that
// those headers test, and works in any order of inclusion. So in the toolchain's directories only HIP's names count.
func (s Search) isUsersMacro(file, name string) bool {
	if strings.HasPrefix(file, "<") || isCompilersHeader(file) || s.isHIPHeader(file) { // "<built-in>" and "<command line>"
		return false
	}
	isBuiltIn := slices.ContainsFunc(s.builtIn, func(dir string) bool { return strings.HasPrefix(path.Clean(file), path.Clean(dir)+"/") })
	return !isBuiltIn || strings.Contains(name, "HIP")
}
