package cuda

import (
	"maps"
	"regexp"
	"slices"
	"strings"
	"unicode"
)

// A rule turns some of ROCm's names into CUDA's. Of two rules that give the same name, the first wins.
type rule struct {
	// from is a regular expression for a whole name, and to is the template of CUDA's name.
	from, to string
	// target is the template of ROCm's name, if that is not the one that matched.
	target string
	// shape changes the first group before it is used, or is nil.
	shape func(string) string
}

func lowerFirst(name string) string { return strings.ToLower(name[:1]) + name[1:] }

// snakeCase turns MaxThreadsPerBlock into MAX_THREADS_PER_BLOCK.
func snakeCase(name string) string {
	name = strings.NewReplacer("MultiProcessor", "Multiprocessor", "ReadWrite", "Readwrite", "WriteCombined", "Writecombined", "TimeOut", "Timeout",
		"L1Cache", "L1_cache", "L2Cache", "L2_cache").Replace(name)
	var snake []rune
	for i, c := range name {
		if i > 0 && unicode.IsUpper(c) && !unicode.IsUpper(rune(name[i-1])) && !unicode.IsDigit(rune(name[i-1])) {
			snake = append(snake, '_')
		}
		snake = append(snake, unicode.ToUpper(c))
	}
	return string(snake)
}

var (
	// notCode matches comments, strings and the names of included files.
	notCode    = regexp.MustCompile(`(?s)/\*.*?\*/|//[^\n]*|"[^"\n]*"|#\s*include[^\n]*`)
	identifier = regexp.MustCompile(`\b[A-Za-z_]\w*`)
	// plumbing matches what only ROCm's headers themselves use. Programs have macros of their own with names such as these.
	plumbing = regexp.MustCompile(`_(H|H_|HPP_?|CHECK|EXPORT|DEPRECATED\w*|V2)$|^[A-Z]+_VERSION`)
)

// identifiers returns the set of the names in the code of some headers.
func identifiers(texts []string) map[string]bool {
	found := map[string]bool{}
	for _, text := range texts {
		for _, name := range identifier.FindAllString(notCode.ReplaceAllString(text, " "), -1) {
			found[name] = true
		}
	}
	return found
}

// derive maps CUDA's names to those of a toolkit's identifiers that stand for them.
func (h header) derive(available map[string]bool) map[string]string {
	names := map[string]string{}
	for name, target := range h.exceptions {
		if available[target] || target == "hipDataType" {
			names[name] = target
		}
	}
	sorted := slices.DeleteFunc(slices.Sorted(maps.Keys(available)), plumbing.MatchString)
	for _, r := range h.rules {
		pattern := regexp.MustCompile("^(?:" + r.from + ")$")
		for _, rocm := range sorted {
			if !pattern.MatchString(rocm) {
				continue
			}
			name, target := pattern.ReplaceAllString(rocm, r.to), rocm
			if r.shape != nil {
				name = strings.Replace(r.to, "$1", r.shape(pattern.FindStringSubmatch(rocm)[1]), 1)
			}
			if r.target != "" {
				target = pattern.ReplaceAllString(rocm, r.target)
			}
			if names[name] == "" {
				names[name] = target
			}
		}
	}
	return names
}
