package hostcc

import "strings"

// SearchForEditor returns Search for a tool, such as clangd, that may be of another release than the
// compiler. Such a tool cannot read the compiler's intrinsics, so it is left to put its own after the C++ library.
func (o Options) SearchForEditor() []string {
	var options []string
	isCXXLibrary := true
	for _, word := range o.Search {
		switch {
		case strings.HasPrefix(word, "-"):
		case holdsIntrinsics(word):
			isCXXLibrary = false
		case isCXXLibrary:
			options = append(options, "-stdlib++-isystem", word)
		default:
			options = append(options, "-Xclang", "-internal-isystem", "-Xclang", word)
		}
	}
	return options
}
