// Package words splits and quotes command lines by the rules of the POSIX shell, without expanding anything.
package words

import (
	"errors"
	"strings"
)

// Split splits text into words. A carriage return separates words like a space, since flags may come from a
// file that was saved on Windows. The characters of shell operators, such as ; and (, are ordinary ones.
func Split(text string) ([]string, error) {
	var all []string
	var word strings.Builder
	var quote byte
	started := false
	for i := 0; i < len(text); i++ {
		switch c := text[i]; {
		case quote != 0 && c == quote:
			quote = 0
		case quote != '\'' && strings.HasPrefix(text[i:], "\\\n"): // a line continuation
			i++
		case c == '\\' && i+1 < len(text) && (quote == 0 || quote == '"' && strings.IndexByte("\"\\$`", text[i+1]) >= 0):
			i++
			word.WriteByte(text[i])
			started = true
		case quote == 0 && (c == '\'' || c == '"'):
			quote, started = c, true
		case quote == 0 && (c == ' ' || c == '\t' || c == '\n' || c == '\r'):
			if started {
				all = append(all, word.String())
			}
			word.Reset()
			started = false
		default:
			word.WriteByte(c)
			started = true
		}
	}
	if quote != 0 {
		return nil, errors.New("a quotation does not end")
	}
	if started {
		all = append(all, word.String())
	}
	return all, nil
}

// Quote quotes a word for a shell, if it needs quoting.
func Quote(word string) string {
	special := func(r rune) bool {
		return (r < '0' || r > '9') && (r|0x20 < 'a' || r|0x20 > 'z') && !strings.ContainsRune("_-+=/.,:@%", r)
	}
	if word != "" && !strings.ContainsFunc(word, special) {
		return word
	}
	return "'" + strings.ReplaceAll(word, "'", `'\''`) + "'"
}

// Join quotes each word and joins them with spaces.
func Join(all []string) string {
	quoted := make([]string, len(all))
	for i, word := range all {
		quoted[i] = Quote(word)
	}
	return strings.Join(quoted, " ")
}
