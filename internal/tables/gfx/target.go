package gfx

import (
	"cmp"
	"fmt"
	"iter"
	"slices"
	"strings"
	"unicode"
)

// Setting is the state of a target feature.
type Setting string

// A feature that a target ID leaves out is Any: the code runs in both modes.
const (
	Any Setting = ""
	On  Setting = "+"
	Off Setting = "-"
)

// Target is a target ID: a processor and its features.
type Target struct {
	Processor      string
	SRAMECC, XNACK Setting
}

// Split splits a list at commas, semicolons and spaces.
func Split(list string) []string { return slices.Collect(Entries(list)) }

// Entries is like Split, but yields the entries one at a time.
func Entries(list string) iter.Seq[string] {
	return strings.FieldsFuncSeq(strings.Map(normalizeRune, list), func(r rune) bool { return r == ',' || r == ';' || unicode.IsSpace(r) })
}

// normalizeRune undoes what web pages and word processors do to a character. Any dash or minus sign becomes a hyphen,
// full-width forms become ASCII, and invisible characters are dropped.
func normalizeRune(r rune) rune {
	const fullWidthOffset = 0xfee0
	switch {
	case r < unicode.MaxASCII:
		return r
	case strings.ContainsRune("−˗⁃⁻─➖", r) || unicode.Is(unicode.Dash, r):
		return '-'
	case '！' <= r && r <= '～':
		return r - fullWidthOffset
	case unicode.Is(unicode.Cf, r):
		return -1
	}
	return r
}

// Parse reads a target ID in any letter case, and replaces an alias by the processor's name. It accepts a
// well-formed name that the table lacks, since the install's clang may be newer than the table.
func Parse(text string) (Target, error) {
	name, features, _ := strings.Cut(strings.ToLower(strings.Map(normalizeRune, text)), ":")
	p := Describe(name)
	if _, known := Lookup(name); !known && !wellFormed(name) {
		return Target{}, fmt.Errorf("%.60q is not a GPU target", text)
	}
	t := Target{Processor: p.Name}
	for feature := range strings.FieldsFuncSeq(features, func(r rune) bool { return r == ':' }) {
		base, state := feature[:len(feature)-1], Setting(feature[len(feature)-1:])
		slot, supported := &t.XNACK, p.XNACK
		if base == "sramecc" {
			slot, supported = &t.SRAMECC, p.SRAMECC
		}
		switch {
		case state != On && state != Off || base != "xnack" && base != "sramecc":
			return Target{}, fmt.Errorf("%.60q: the features are sramecc and xnack, each followed by + or -", text)
		case !supported:
			return Target{}, fmt.Errorf("%.60q: %s has no %s feature", text, p.Name, base)
		case *slot != Any:
			return Target{}, fmt.Errorf("%.60q names %s twice", text, base)
		}
		*slot = state
	}
	return t, nil
}

// wellFormed reports whether name could be a processor or a generic target.
func wellFormed(name string) bool {
	rest, ok := strings.CutPrefix(name, "gfx")
	if !ok || rest == "" || rest[0] < '1' || rest[0] > '9' {
		return false
	}
	rest = strings.TrimSuffix(rest, "-strict")
	const decimal = "0123456789"
	number := func(text string) bool { return (len(text) == 1 || len(text) == 2) && strings.Trim(text, decimal) == "" }
	if numbers, generic := strings.CutSuffix(rest, "-generic"); generic {
		major, minor, hasMinor := strings.Cut(numbers, "-")
		return number(major) && (!hasMinor || number(minor))
	}
	return number(Generation(name)) && strings.Trim(rest, decimal+"abcdef") == ""
}

// String is the canonical spelling, with the features in alphabetical order.
func (t Target) String() string {
	id := t.Processor
	if t.SRAMECC != Any {
		id += ":sramecc" + string(t.SRAMECC)
	}
	if t.XNACK != Any {
		id += ":xnack" + string(t.XNACK)
	}
	return id
}

// IsGeneric reports whether t is a gfx*-generic target, which needs GenericCodeObject.
func (t Target) IsGeneric() bool { return strings.HasSuffix(t.Processor, "-generic") }

// RunsOn reports whether the runtime would load code built for t on a GPU. A feature of the GPU
// that is Any is not known, and is taken to fit.
func (t Target) RunsOn(gpu Target) bool {
	fits := func(code, mode Setting) bool { return code == Any || mode == Any || code == mode }
	covers := t.Processor == gpu.Processor || t.Processor == SPIRV || t.Processor == Describe(gpu.Processor).Generic
	return covers && fits(t.SRAMECC, gpu.SRAMECC) && fits(t.XNACK, gpu.XNACK)
}

// Variants returns every target ID of a processor, the plain one first.
func Variants(p Processor) []Target {
	states := func(supported bool) []Setting {
		if supported {
			return []Setting{Any, On, Off}
		}
		return []Setting{Any}
	}
	var all []Target
	for _, sramecc := range states(p.SRAMECC) {
		for _, xnack := range states(p.XNACK) {
			all = append(all, Target{p.Name, sramecc, xnack})
		}
	}
	return all
}

// CheckCombination refuses target IDs of one processor that name different features, because the runtime
// could not choose between them. This is a little stricter than clang's check.
func CheckCombination(targets []Target) error {
	for i, a := range targets {
		for _, b := range targets[:i] {
			if a.Processor == b.Processor && ((a.XNACK == Any) != (b.XNACK == Any) || (a.SRAMECC == Any) != (b.SRAMECC == Any)) {
				return fmt.Errorf("%s and %s cannot be built together: all IDs of one processor must name the same features", b, a)
			}
		}
	}
	return nil
}

// Add appends the targets that the list lacks.
func Add(list []Target, more ...Target) []Target {
	for _, t := range more {
		if !slices.Contains(list, t) {
			list = append(list, t)
		}
	}
	return list
}

// Strings spells each target. The result is never nil.
func Strings(targets []Target) []string {
	ids := make([]string, len(targets))
	for i, t := range targets {
		ids[i] = t.String()
	}
	return ids
}

// Compare orders processors' names from old to new.
func Compare(a, b string) int { return cmp.Or(cmp.Compare(len(a), len(b)), cmp.Compare(a, b)) }
