package prelude

import (
	"maps"
	"os"
	"slices"
	"strings"

	"rules_rocm/internal/format/cpp"
)

// A scan reads the directives of a source and its headers, up to the first #include of RuntimeHeader that is certain
// to happen. It takes every branch of every conditional, so it finds all that any pass could.
type scan struct {
	search Search
	read   []string
	// macros have been defined or undefined so far. earlyMacros are those among them that precede one of HIP's headers.
	macros, earlyMacros map[string]bool
	// hasComputedInclude is set after an #include of a macro, which may read anything.
	hasComputedInclude bool
	isDone             bool
}

func scanFiles(files []string, search Search) *scan {
	s := &scan{search: search, macros: map[string]bool{}, earlyMacros: map[string]bool{}}
	for _, file := range files {
		s.visit(file, false)
	}
	return s
}

func (s *scan) mayAffect(runtime runtimeNames) bool {
	return s.hasComputedInclude || slices.ContainsFunc(slices.Collect(maps.Keys(s.earlyMacros)), func(name string) bool { return runtime.mentioned[name] })
}

func (s *scan) visit(file string, isConditional bool) {
	if s.isDone || slices.Contains(s.read, file) {
		return
	}
	s.read = append(s.read, file)
	text, _ := os.ReadFile(file) // the compile reports a file that cannot be read
	depth := 0
	if cpp.HasGuard(string(text)) {
		depth = -1
	}
	for line := range cpp.Lines(string(text)) {
		switch {
		case s.isDone:
			return
		case strings.HasPrefix(line.Directive, "if"):
			depth++
		case line.Directive == "endif":
			depth--
		case len(line.Tokens) == 0:
		case line.Directive == "define" || line.Directive == "undef":
			if s.search.isUsersMacro(file, line.Tokens[0]) {
				s.macros[line.Tokens[0]] = true
			}
		case cpp.IsInclude(line.Directive):
			s.include(line.Tokens[0], file, isConditional || depth > 0)
		}
	}
}

func (s *scan) include(operand, from string, isConditional bool) {
	header, isLiteral := cpp.ParseHeader(operand)
	if !isLiteral {
		s.hasComputedInclude, s.earlyMacros[operand] = true, true
		return
	}
	for _, file := range s.search.find(header, from) {
		switch {
		case s.search.isHIPHeader(file):
			maps.Copy(s.earlyMacros, s.macros)
			s.isDone = s.isDone || header.Name == RuntimeHeader && !isConditional
		case !isCompilersHeader(file):
			s.visit(file, isConditional)
		}
	}
}

// runtimeNames are the identifiers in RuntimeHeader and in all that it may include.
type runtimeNames struct {
	// mentioned has them all, and tested those in the conditions of directives.
	mentioned, tested map[string]bool
	read              []string
}

func readRuntimeNames(search Search) runtimeNames {
	names := runtimeNames{mentioned: map[string]bool{}, tested: map[string]bool{}, read: search.find(cpp.Header{Name: RuntimeHeader}, "")}
	for i := 0; i < len(names.read); i++ { //nolint:intrange // the list grows
		text, _ := os.ReadFile(names.read[i]) // the compile reports a file that cannot be read
		for line := range cpp.Lines(string(text)) {
			isCondition := strings.HasPrefix(line.Directive, "if") || strings.HasPrefix(line.Directive, "elif")
			for _, token := range line.Tokens {
				if header, ok := cpp.ParseHeader(token); ok && cpp.IsInclude(line.Directive) {
					names.add(search.find(header, names.read[i]))
				} else if cpp.IsIdentifier(token) {
					names.mentioned[token] = true
					if isCondition {
						names.tested[token] = true
					}
				}
			}
		}
	}
	return names
}

func (n *runtimeNames) add(files []string) {
	for _, file := range files {
		if !slices.Contains(n.read, file) && !strings.Contains(file, "/nvidia_detail/") {
			n.read = append(n.read, file)
		}
	}
}
