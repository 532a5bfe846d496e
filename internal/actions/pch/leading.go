package pch

import (
	"path"
	"slices"
	"strings"

	"rules_rocm/internal/format/cpp"
)

// standardHeaders are those of C and C++ that can be read twice to the same effect. C's are listed as C++ names them.
var standardHeaders = strings.Fields(`
	algorithm any array atomic barrier bit bitset cassert ccomplex cctype cerrno cfenv cfloat charconv chrono cinttypes climits clocale cmath
	codecvt compare complex concepts condition_variable coroutine csetjmp csignal cstdarg cstddef cstdint cstdio cstdlib cstring ctime cuchar
	cwchar cwctype deque exception expected filesystem format forward_list fstream functional future initializer_list iomanip ios iosfwd
	iostream istream iterator latch limits list locale map mdspan memory memory_resource mutex new numbers numeric optional ostream print
	queue random ranges ratio regex scoped_allocator semaphore set shared_mutex source_location span sstream stack stdexcept stop_token
	streambuf string string_view syncstream system_error thread tuple type_traits typeindex typeinfo unordered_map unordered_set utility
	valarray variant vector version`)

// LeadingIncludes returns the headers of C, C++ and the HIP runtime that a project's header includes before it does
// anything else. Reading those first changes nothing: when the header's own text follows, their guards skip them.
func LeadingIncludes(text string) []string {
	var names []string
	var guard string
	count := 0
	for line := range cpp.Lines(text) {
		count++
		operand := strings.Join(line.Tokens, " ")
		header, isLiteral := cpp.ParseHeader(operand)
		switch {
		case line.Directive == "pragma" && operand == "once":
			count--
		case count == 1 && line.Directive == "ifndef":
			guard = operand
		case count == 2 && guard != "":
			if line.Directive != "define" || operand != guard {
				return nil
			}
		case line.Directive == "include" && isLiteral && isPrecompilable(header):
			names = append(names, header.Name)
		default:
			return names
		}
	}
	return names
}

func isPrecompilable(header cpp.Header) bool {
	if path.Dir(header.Name) == "hip" {
		return true
	}
	name := header.Name
	if stem, isC := strings.CutSuffix(name, ".h"); isC {
		name = "c" + stem
	}
	return !header.IsQuoted && slices.Contains(standardHeaders, name)
}
