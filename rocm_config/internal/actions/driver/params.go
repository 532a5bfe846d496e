package driver

import (
	"errors"
	"fmt"
	"io"
	"os"
	"slices"
	"strings"
	"syscall"

	"rules_rocm/rocm_config/internal/facts/host"
	"rules_rocm/rocm_config/internal/format/words"
)

// Limits on param files, far above real use. The manual states them.
const (
	maxNesting   = 16
	maxParamSize = 16 << 20 // of all that one command reads
	maxArguments = 500_000
)

// expander replaces each @file by the arguments in it.
type expander struct {
	args []string
	read int
}

func expandParams(args []string) ([]string, error) {
	if !slices.ContainsFunc(args, isParamFile) {
		return args, nil
	}
	var e expander
	err := e.expand(args, 0)
	return e.args, err
}

func isParamFile(arg string) bool { return len(arg) > 1 && arg[0] == '@' }

func (e *expander) expand(args []string, depth int) error {
	for _, arg := range args {
		if len(e.args) > maxArguments {
			return fmt.Errorf("the param files hold more arguments than the limit of %d", maxArguments)
		}
		if !isParamFile(arg) {
			e.args = append(e.args, arg)
			continue
		}
		if depth == maxNesting {
			return fmt.Errorf("param files nest deeper than the limit of %d at %s: does one name itself?", maxNesting, arg)
		}
		text, err := e.readFile(arg[1:])
		if err != nil {
			return fmt.Errorf("cannot read the param file %s: %w", arg[1:], err)
		}
		if err := e.expand(parseParams(text), depth+1); err != nil {
			return err
		}
	}
	return nil
}

func (e *expander) readFile(name string) (string, error) {
	file, err := os.OpenFile(name, os.O_RDONLY|syscall.O_NONBLOCK, 0) // opening a FIFO would block
	if err != nil {
		return "", errors.Unwrap(err)
	}
	defer func() { _ = file.Close() }()
	if info, err := file.Stat(); err != nil || !info.Mode().IsRegular() {
		return "", errors.New("not a regular file")
	}
	data, err := io.ReadAll(io.LimitReader(file, int64(maxParamSize-e.read+1)))
	const leastCharge = 1024 // so that tiny files which name each other reach the limit too
	if e.read += max(len(data), leastCharge); e.read > maxParamSize {
		return "", fmt.Errorf("the param files are larger than the limit of %d MiB", maxParamSize>>20)
	}
	text := host.Decode(data)
	if len(e.args)+strings.Count(text, "\n") > maxArguments {
		return "", fmt.Errorf("more arguments than the limit of %d", maxArguments)
	}
	if strings.Contains(text, "\x00") {
		return "", errors.New("it holds a NUL byte: save it as UTF-8")
	}
	return text, err
}

// parseParams reads any of Bazel's formats: one argument a line, as it is, or quoted for the shell,
// or escaped for gcc. Nothing marks the format, so a file is taken as quoted or escaped only if
// writing its arguments that way gives the file again. It also reads the response files of other build tools.
func parseParams(text string) []string {
	if args, ok := parseQuoted(strings.TrimRight(text, "\n")); ok {
		return args
	}
	// An editor may have added other line ends, and blanks.
	var lines, trimmed []string
	for line := range strings.FieldsFuncSeq(text, func(r rune) bool { return r == '\n' || r == '\r' }) {
		if bare := strings.TrimRight(line, " \t"); bare != "" {
			lines, trimmed = append(lines, line), append(trimmed, bare)
		}
	}
	if slices.ContainsFunc(lines, isPadded) {
		lines = trimmed
	}
	if args, ok := parseQuoted(strings.Join(trimmed, "\n")); ok {
		return args
	}
	if args, ok := splitAsGCC(strings.Join(lines, "\n")); ok && isResponseFile(trimmed) {
		return args
	}
	return lines
}

// isPadded reports whether a line ends in blanks that cannot be part of its argument.
func isPadded(line string) bool {
	bare := strings.TrimRight(line, " \t")
	return bare != line && !strings.Contains(bare, "=") && isOptionOrFile(bare) && !namesOnePath(line)
}

func parseQuoted(text string) ([]string, bool) {
	if !strings.ContainsAny(text, `'\`) {
		return nil, false
	}
	if args, err := words.Split(text); err == nil && isQuotedFormOf(text, args, shellQuoted) {
		return args, true
	}
	args, ok := splitAsGCC(text)
	return args, ok && isQuotedFormOf(text, args, gccEscaped)
}

// isQuotedFormOf reports whether text is exactly args, one on each line, quoted where they need it.
func isQuotedFormOf(text string, args []string, quote func(string) string) bool {
	text += "\n"
	for _, arg := range args {
		rest, ok := strings.CutPrefix(text, quote(arg)+"\n")
		if !ok && gccEscaped(arg) == arg {
			rest, ok = strings.CutPrefix(text, arg+"\n")
		}
		if text = rest; !ok {
			return false
		}
	}
	return text == ""
}

func shellQuoted(arg string) string { return "'" + strings.ReplaceAll(arg, "'", `'\''`) + "'" }

// gccEscaped writes an argument as gcc, clang and lld read it from a file.
func gccEscaped(arg string) string {
	if arg == "" {
		return "''"
	}
	var escaped []byte
	for i := range len(arg) {
		if strings.IndexByte("'\"\\ \t\r\n\f\v", arg[i]) >= 0 {
			escaped = append(escaped, '\\')
		}
		escaped = append(escaped, arg[i])
	}
	return string(escaped)
}
