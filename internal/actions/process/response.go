package process

import (
	"errors"
	"fmt"
	"io"
	"os"
	"strings"
	"syscall"

	"rules_rocm/internal/facts/host"
)

// Limits on response files, far above real use. The manual states them.
const (
	maxNesting      = 16
	maxResponseSize = 16 << 20 // of all that one command reads
	maxArguments    = 500_000
)

// ExpandResponseFiles replaces each @file by the arguments in it, which it reads as gcc does.
func ExpandResponseFiles(args []string) ([]string, error) {
	var e expander
	err := e.expand(args, 0)
	return e.args, err
}

type expander struct {
	args      []string
	bytesRead int
}

func (e *expander) expand(args []string, depth int) error {
	if len(e.args)+len(args) > maxArguments {
		return fmt.Errorf("the param files hold more arguments than the limit of %d", maxArguments)
	}
	for _, arg := range args {
		name, isFile := strings.CutPrefix(arg, "@")
		if !isFile || name == "" {
			e.args = append(e.args, arg)
			continue
		}
		if depth == maxNesting {
			return fmt.Errorf("param files nest deeper than the limit of %d at %s: does one name itself?", maxNesting, arg)
		}
		inner, err := e.read(name)
		if err != nil {
			return fmt.Errorf("cannot read the param file %s: %w", name, err)
		}
		if err := e.expand(inner, depth+1); err != nil {
			return err
		}
	}
	return nil
}

func (e *expander) read(name string) ([]string, error) {
	file, err := os.OpenFile(name, os.O_RDONLY|syscall.O_NONBLOCK, 0) // opening a FIFO would block
	if err != nil {
		return nil, errors.Unwrap(err)
	}
	defer func() { _ = file.Close() }()
	if info, err := file.Stat(); err != nil || !info.Mode().IsRegular() {
		return nil, errors.New("not a regular file")
	}
	data, err := io.ReadAll(io.LimitReader(file, int64(maxResponseSize-e.bytesRead+1)))
	if err != nil {
		return nil, err
	}
	const leastCharge = 1024 // so that tiny files which name each other reach the limit too
	e.bytesRead += max(len(data), leastCharge)
	if e.bytesRead > maxResponseSize {
		return nil, fmt.Errorf("the param files are larger than the limit of %d MiB", maxResponseSize>>20)
	}
	text := host.Decode(data)
	if strings.Contains(text, "\x00") {
		return nil, errors.New("it holds a NUL byte: save it as UTF-8")
	}
	return splitAsGCC(text)
}

const blanks = " \t\n\r\f\v"

// splitAsGCC splits a response file as libiberty's buildargv does. Unlike a shell, it lets a backslash escape
// any character, even inside quotes.
func splitAsGCC(text string) ([]string, error) {
	var args []string
	var word []byte
	var quote byte
	started := false
	for i := 0; i < len(text) && len(args) <= maxArguments; i++ {
		switch c := text[i]; {
		case c == '\\' && i+1 < len(text):
			i++
			word, started = append(word, text[i]), true
		case quote != 0 && c == quote:
			quote = 0
		case quote == 0 && (c == '\'' || c == '"'):
			quote, started = c, true
		case quote == 0 && strings.IndexByte(blanks, c) >= 0:
			if started {
				args = append(args, string(word))
			}
			word, started = word[:0], false
		default:
			word, started = append(word, c), true
		}
	}
	if quote != 0 {
		return nil, fmt.Errorf("a quotation with %c does not end: to pass that character, put a backslash before it", quote)
	}
	if started {
		args = append(args, string(word))
	}
	return args, nil
}

// needsResponseFile reports whether a command line comes near the 128 KiB that Linux always accepts.
func needsResponseFile(args []string) bool {
	length := 0
	for _, arg := range args {
		length += len(arg) + 9 // its NUL and its pointer in argv
	}
	return length >= 100<<10
}

// responseText writes arguments as gcc, clang and lld read them from a file.
func responseText(args []string) string {
	var text []byte
	for _, arg := range args {
		if arg == "" {
			text = append(text, "''"...)
		}
		for i := range len(arg) {
			if strings.IndexByte(`'"\`+blanks, arg[i]) >= 0 {
				text = append(text, '\\')
			}
			text = append(text, arg[i])
		}
		text = append(text, '\n')
	}
	return string(text)
}
