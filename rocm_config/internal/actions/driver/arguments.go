package driver

import (
	"path"
	"slices"
	"strings"
)

// An argument is an operand, or an option together with the value that follows it.
type argument []string

// arguments is a command line.
type arguments []argument

// takesValue lists the options of gcc and clang whose value may be the next word, which is then
// never mistaken for an option or a source.
var takesValue = [...]string{
	"-x", "-o", "-D", "-U", "-I", "-L", "-l", "-B", "-F", "-T", "-e", "-u", "-z", "-MF", "-MT", "-MQ", "-MJ",
	"-include", "-include-pch", "-imacros", "-isystem", "-iquote", "-idirafter", "-isysroot", "-iprefix", "-cxx-isystem",
	"-Xclang", "-Xlinker", "-Xassembler", "-Xpreprocessor", "-Xarch_host", "-Xarch_device", "-Xoffload-linker", "-mllvm",
	"-target", "-resource-dir", "-stdlib++-isystem", "--sysroot", "--param", "--include", "--serialize-diagnostics", "--offload-arch", "--amdgpu-target",
	"--cuda-gpu-arch", "--no-offload-arch", "--output", "-iwithprefix", "-iwithprefixbefore", "-imultilib", "-aux-info", "-dumpbase", "-dumpdir",
	"--no-cuda-gpu-arch", "--language", "--std", "--define-macro", "--undefine-macro", "--include-directory", "--library-directory", "--imacros",
	"-A", "-rpath", "-specs", "-wrapper", "-ivfsoverlay", "-isystem-after", "-iwithsysroot", "-Xanalyzer", "-Xopenmp-target", "-Xoffload-compiler",
}

// hasValue reports whether the word after an option is its value.
func hasValue(option string) bool {
	return strings.HasPrefix(option, "-Xarch_") || strings.HasPrefix(option, "-") && slices.Contains(takesValue[:], option)
}

func parseArguments(words []string) arguments {
	all := make(arguments, 0, len(words))
	for i := 0; i < len(words); i++ {
		a := argument(words[i : i+1])
		if i+1 < len(words) && hasValue(words[i]) {
			a = words[i : i+2]
			i++
		}
		if language, ok := a.value("--language="); ok {
			a = argument{"-x", language}
		}
		all = append(all, a)
	}
	return all
}

// value returns the value of an option, joined to it or following it. The name of an option that
// is joined by "=" includes it.
func (a argument) value(option string) (string, bool) {
	if len(a) == 2 {
		if a[0] == strings.TrimSuffix(option, "=") {
			return a[1], true
		}
	} else if value, ok := strings.CutPrefix(a[0], option); ok {
		return value, true
	}
	return "", false
}

// oneOf returns the first of some options that the argument is, and its value.
func (a argument) oneOf(options ...string) (option, value string, ok bool) {
	for _, option := range options {
		if value, ok := a.value(option); ok {
			return option, value, true
		}
	}
	return "", "", false
}

func hasAnyPrefix(word string, prefixes []string) bool {
	return slices.ContainsFunc(prefixes, func(prefix string) bool { return strings.HasPrefix(word, prefix) })
}

func (a argument) isOperand() bool { return !strings.HasPrefix(a[0], "-") }

func (all arguments) has(options ...string) bool {
	return slices.ContainsFunc(all, func(a argument) bool { return slices.Contains(options, a[0]) })
}

// last returns the value of the last use of an option, or "".
func (all arguments) last(option string) string {
	for _, a := range slices.Backward(all) {
		if value, ok := a.value(option); ok {
			return value
		}
	}
	return ""
}

// values returns the value of each use of an option.
func (all arguments) values(option string) []string {
	var values []string
	for _, a := range all {
		if value, ok := a.value(option); ok {
			values = append(values, value)
		}
	}
	return values
}

// enabled reports whether an option is given and not taken back by a later opposite.
func (all arguments) enabled(option, opposite string) bool {
	for _, a := range slices.Backward(all) {
		if a[0] == option || a[0] == opposite {
			return a[0] == option
		}
	}
	return false
}

// dialect returns the value of -std.
func (a argument) dialect() (string, bool) {
	if dialect, ok := a.value("-std="); ok {
		return dialect, true
	}
	return a.value("--std=")
}

func (all arguments) lastDialect() string {
	for _, a := range slices.Backward(all) {
		if dialect, ok := a.dialect(); ok {
			return dialect
		}
	}
	return ""
}

func (all arguments) words() []string {
	var words []string
	for _, a := range all {
		words = append(words, a...)
	}
	return words
}

func (all arguments) operands() []string {
	var operands []string
	for _, a := range all {
		if a.isOperand() {
			operands = append(operands, a[0])
		}
	}
	return operands
}

// hasOptionFile reports whether clang reads more options from a file.
func (all arguments) hasOptionFile() bool {
	return slices.ContainsFunc(all, func(a argument) bool { return hasAnyPrefix(a[0], []string{"@", "--config"}) })
}

// links reports whether the compiler would go on to link.
func (all arguments) links() bool {
	return !all.has("-c", "-S", "-E", "-M", "-MM", "-fsyntax-only", "--genco", "--cuda-device-only", "--offload-device-only")
}

// isHIP reports whether there is a source to compile as HIP. A rule's copts reach its assembly
// files too, and those stay what they are.
func (all arguments) isHIP() bool {
	last, current, hasSource, onlyAssembly := "", "none", false, true
	for _, a := range all {
		if value, ok := a.value("-x"); ok {
			if current = value; value != "none" {
				last = value
			}
		} else if a.isOperand() || a[0] == "-" {
			extension := path.Ext(a[0])
			isAssembly := extension == ".s" || extension == ".S"
			hasSource = hasSource || namesHIP(current) && !isAssembly || current == "none" && (extension == ".hip" || extension == ".cu")
			onlyAssembly = onlyAssembly && isAssembly
		}
	}
	if namesHIP(last) {
		return !onlyAssembly || len(all.operands()) == 0
	}
	// In a compile, -x counts wherever it stands. A link may have sources in several languages.
	return hasSource && (last == "" || all.links())
}

func namesHIP(language string) bool { return language == "rocm" || language == "hip" }
