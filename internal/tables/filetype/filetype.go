// Package filetype sorts the files of a HIP rule by their extensions. The rules get a generated copy of these lists.
package filetype

var (
	// HIP sources are compiled by ROCm's clang.
	HIP = []string{".hip", ".cu", ".cc", ".cpp", ".cxx", ".c++", ".C"}
	// C sources and assembly go to the C++ toolchain.
	C = []string{".c", ".s", ".S", ".asm"}
	// Headers can be parsed by themselves, as an editor does.
	Headers = []string{".h", ".hh", ".hpp", ".hxx", ".h++", ".cuh", ".hiph", ".H"}
	// Fragments are included like headers, but make sense only in their place.
	Fragments = []string{".inc", ".inl", ".ipp", ".tcc", ".tlh", ".tli"}
)
