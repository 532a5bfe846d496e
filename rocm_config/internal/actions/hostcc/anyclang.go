package hostcc

import "strings"

// SearchForAnyClang returns Search for a tool, such as clangd, that may be of another release than the
// compiler. It cannot read the compiler's intrinsics, so it is left to put its own after the C++ library.
func (o Options) SearchForAnyClang() []string {
	var options []string
	isCXXLibrary := true
	for _, word := range o.Search {
		switch {
		case strings.HasPrefix(word, "-"):
		case isCompilersOwn(word):
			isCXXLibrary = false
		case isCXXLibrary:
			options = append(options, "-stdlib++-isystem", word)
		default:
			options = append(options, "-Xclang", "-internal-isystem", "-Xclang", word)
		}
	}
	return options
}
