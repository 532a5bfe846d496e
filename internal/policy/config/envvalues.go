package config

import (
	"fmt"
	"strings"
	"unicode"
	"unicode/utf8"

	"rules_rocm/internal/facts/host"
	"rules_rocm/internal/tables/envvar"
	"rules_rocm/internal/tables/finding"
	"rules_rocm/internal/tables/gfx"
)

const quotationMarks = `"'“”‘’`

// Quoted returns the text inside a value that starts and ends with a quotation mark.
func Quoted(value string) (string, bool) {
	first, firstSize := utf8.DecodeRuneInString(value)
	last, lastSize := utf8.DecodeLastRuneInString(value)
	if len(value) < firstSize+lastSize || !strings.ContainsRune(quotationMarks, first) || !strings.ContainsRune(quotationMarks, last) {
		return "", false
	}
	inside := value[firstSize : len(value)-lastSize]
	return inside, !strings.ContainsAny(inside, quotationMarks)
}

// describeStrayText describes what an env file, a compose file or a paste has left in a value and a shell would have
// removed, such as quotes. It returns "" if there is nothing.
func describeStrayText(name envvar.Name, value string) string {
	rewrite := func(what, better string) string {
		advice := fmt.Sprintf("write %s=%.200s", name, better)
		if better == "" {
			advice = "remove it"
		}
		return fmt.Sprintf("%s part of the value of %s: where it is set, %s", what, name, advice)
	}
	without := func(drop func(rune) bool) string { return strings.Join(strings.FieldsFunc(value, drop), "") }
	isMark := func(r rune) bool { return strings.ContainsRune(quotationMarks, r) }
	isInvisible := func(r rune) bool { return unicode.Is(unicode.Cf, r) }
	isMask := strings.HasSuffix(string(name), "_VISIBLE_DEVICES")
	_, quoted := Quoted(value)
	switch bare, _, commented := strings.Cut(value, " #"); {
	case strings.HasSuffix(value, "\r"):
		return fmt.Sprintf("a carriage return is part of the value of %s: save the file that sets it with Unix line ends", name)
	case TakesFlags(name):
	case quoted || strings.IndexFunc(value, isMark) == 0 || isMask && strings.ContainsFunc(value, isMark):
		return rewrite("the quotes are", without(isMark))
	case commented:
		return rewrite("the comment is", strings.TrimSpace(bare))
	case strings.ContainsFunc(value, isInvisible):
		return rewrite("an invisible character is", without(isInvisible))
	case isMask && name != envvar.ROCRVisible && strings.ContainsFunc(value, unicode.IsSpace):
		return rewrite("the spaces are", strings.Join(gfx.Split(value), ","))
	case value != strings.TrimSpace(value) && strings.Contains(value, "/"):
		return rewrite("the spaces are", strings.TrimSpace(value))
	case strings.HasPrefix(value, "~") || strings.HasPrefix(value, "$"):
		return fmt.Sprintf("no shell has expanded the %c in the value of %s: where it is set, write it out", value[0], name)
	}
	return ""
}

// TakesFlags reports whether a variable is split as by a shell, so that quotes and spaces belong in it.
func TakesFlags(name envvar.Name) bool {
	return name == envvar.CompileAppend || name == envvar.LinkAppend || name == envvar.LinkAppendTypo
}

// ExplainStrayText adds the likely cause to each finding about a variable whose value has stray quotes, spaces or the
// like.
func ExplainStrayText(h *host.Host, findings finding.List) {
	for _, name := range h.AskedVariables() {
		cause := describeStrayText(name, h.Getenv(name))
		for i, f := range findings {
			if cause != "" && f.Severity != finding.Note && f.Mentions(string(name)) && !strings.Contains(f.Fix, cause) {
				findings[i].Fix = cause + "; if the problem remains, " + f.Fix
			}
		}
	}
}

// RepoEnv returns the line of .bazelrc that sets a variable for repository rules.
func RepoEnv(name envvar.Name, value string) string {
	return "build --repo_env=" + string(name) + "=" + value
}
