package crosstool

import (
	"path"
	"strconv"
	"strings"

	"rules_rocm/internal/tables/clangopt"
)

// IsHIP reports whether a command line has a source to compile as HIP. A rule's copts reach its assembly
// files too, and those stay what they are.
func IsHIP(options clangopt.List) bool {
	last, current := "", "none"
	hasSource, onlyAssembly := false, true
	for _, option := range options {
		switch extension := path.Ext(option.Value); {
		case option.Name == "-x":
			current = option.Value
			if current != "none" {
				last = current
			}
		case option.IsOperand() && extension != ".s" && extension != ".S":
			onlyAssembly = false
			hasSource = hasSource || namesHIP(current) || current == "none" && (extension == ".hip" || extension == ".cu")
		}
	}
	if namesHIP(last) {
		return !onlyAssembly || len(options.Operands()) == 0
	}
	// In a compile, -x counts wherever it stands. A link may have sources in several languages.
	return hasSource && (last == "" || links(options))
}

func namesHIP(language string) bool { return language == "rocm" || language == "hip" }

func links(options clangopt.List) bool { return !options.Has(clangopt.StopsBeforeLink) }

// descriptorOf returns the file descriptor that an operand names, such as 0 for "-".
func descriptorOf(option clangopt.Option) (int, bool) {
	if !option.IsOperand() {
		return 0, false
	}
	if option.Value == "-" || option.Value == "/dev/stdin" {
		return 0, true
	}
	for _, dir := range []string{"/dev/fd/", "/proc/self/fd/"} {
		if number, ok := strings.CutPrefix(option.Value, dir); ok {
			fd, err := strconv.Atoi(number)
			return fd, err == nil
		}
	}
	return 0, false
}
