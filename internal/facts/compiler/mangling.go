package compiler

import (
	"regexp"
	"strconv"
)

// ManglingProbe is C++ whose one function has a name that compilers mangle in two ways. From release 18, clang adds
// the type of a template parameter such as this one, and gcc does not.
const ManglingProbe = `template <bool, class T> struct rules_rocm_if { typedef T type; };
template <class T, typename rules_rocm_if<sizeof(T) != 0, int>::type N> void rules_rocm_mangled(T) {}
template void rules_rocm_mangled<int, 0>(int);
`

// ManglingProbeFlags make a compiler print the assembly of a source on its standard input.
var ManglingProbeFlags = []string{"-w", "-g0", "-S", "-o", "-", "-x", "c++", "-"}

var mangledName = regexp.MustCompile(`_Z18rules_rocm_mangled\w+`)

// oldestABI is the oldest release whose mangling MatchMangling tries.
const oldestABI = 15

// MatchMangling returns the flags that make a clang mangle ManglingProbe as in another compiler's assembly. It returns
// none if the clang does so already, or cannot. assemble returns that clang's assembly under some flags.
func MatchMangling(wanted string, clangMajor int, assemble func(flags []string) (string, error)) ([]string, error) {
	name := mangledName.FindString(wanted)
	var flags []string
	for release := clangMajor - 1; name != ""; release-- {
		assembly, err := assemble(flags)
		got := mangledName.FindString(assembly)
		if err != nil || got == name {
			return flags, err
		}
		if got == "" || release < oldestABI {
			break
		}
		flags = []string{"-fclang-abi-compat=" + strconv.Itoa(release)}
	}
	return nil, nil
}
