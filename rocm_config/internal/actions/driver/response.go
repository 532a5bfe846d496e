package driver

import (
	"os"
	"slices"
	"strings"
)

// isResponseFile reports whether some lines hold several arguments each, as Ninja and CMake write them.
// Bazel writes one argument a line, which may hold blanks, and nothing marks either format.
func isResponseFile(lines []string) bool {
	if len(lines) != 1 {
		return len(lines) > 0 && !strings.HasPrefix(lines[0], "--hip-step") && (slices.ContainsFunc(lines, isSeveralArguments) ||
			!slices.ContainsFunc(lines, hasValue) && slices.ContainsFunc(lines, isWrittenForGCC)) // Bazel gives -o a line of its own
	}
	line := lines[0]
	if words, _ := splitAsGCC(line); strings.HasPrefix(line, "-D") && len(words) > 0 && words[0] != "-D" {
		return slices.ContainsFunc(words[1:], isOptionOrFile)
	}
	return !namesOnePath(line)
}

// isSeveralArguments reports whether a line cannot well be one argument.
func isSeveralArguments(line string) bool {
	words, ok := splitAsGCC(line)
	if !ok || len(words) < 2 || strings.Contains(words[0], "=") || namesOnePath(line) {
		return false
	}
	return hasValue(words[0]) || isOptionOrFile(words[0]) && isOptionOrFile(words[1])
}

// isWrittenForGCC reports whether a line could be one argument, and is far more likely to be what gcc takes it for.
func isWrittenForGCC(line string) bool {
	words, ok := splitAsGCC(line)
	switch {
	case !ok || len(words) == 0 || namesOnePath(line):
		return false
	case len(words) == 1: // it is indented, or a path in quotes
		return strings.TrimLeft(line, " \t") == words[0] && line != words[0] && isOptionOrFile(words[0]) ||
			!strings.HasPrefix(line, "-D") && namesOnePath(words[0])
	case strings.HasPrefix(words[0], "-D"): // a macro's value may be a command line, as in -DFLAGS=-O2 -g
		return !strings.Contains(words[0], "=-") && (strings.HasPrefix(words[1], "-D") || strings.HasPrefix(words[1], "-I") || words[1] == "-c")
	}
	return isOptionOrFile(words[0])
}

func isOptionOrFile(word string) bool {
	if name := strings.TrimLeft(word, "-"); name != word {
		return name != "" && 'a' <= name[0]|0x20 && name[0]|0x20 <= 'z'
	}
	info, err := os.Stat(strings.TrimPrefix(word, "@"))
	return err == nil && !info.IsDir()
}

// namesOnePath reports whether a line is a path that exists, alone or joined to an option.
func namesOnePath(line string) bool {
	paths := []string{strings.TrimPrefix(line, "@")}
	if first, _, _ := strings.Cut(line, " "); len(first) > 2 && first[0] == '-' {
		paths = append(paths, line[2:], line[strings.LastIndexAny(first, "=,")+1:], line[max(strings.IndexByte(first, '/'), 0):])
	}
	return slices.ContainsFunc(paths, func(p string) bool {
		_, err := os.Stat(p)
		return err == nil
	})
}

// splitAsGCC splits a response file as gcc does. Unlike a shell, it lets a backslash escape any character,
// even inside quotes. It reports false if a quotation does not end.
func splitAsGCC(text string) ([]string, bool) {
	var args []string
	var word []byte
	var quote byte
	started := false
	for i := 0; i < len(text); i++ {
		switch c := text[i]; {
		case c == '\\' && i+1 < len(text):
			i++
			word, started = append(word, text[i]), true
		case quote != 0 && c == quote:
			quote = 0
		case quote == 0 && (c == '\'' || c == '"'):
			quote, started = c, true
		case quote == 0 && strings.IndexByte(" \t\n\r\f\v", c) >= 0:
			if started {
				args = append(args, string(word))
			}
			word, started = word[:0], false
		default:
			word, started = append(word, c), true
		}
	}
	if started {
		args = append(args, string(word))
	}
	return args, quote == 0
}
