package clangopt

import "slices"

// A List is a parsed command line.
type List []Option

// Words returns the command line.
func (l List) Words() []string {
	var words []string
	for _, option := range l {
		words = append(words, option.Words...)
	}
	return words
}

// Has reports whether any option has any of the traits.
func (l List) Has(traits Trait) bool {
	return slices.ContainsFunc(l, func(o Option) bool { return o.Has(traits) })
}

// With returns the options that have any of the traits.
func (l List) With(traits Trait) List {
	return slices.DeleteFunc(slices.Clone(l), func(o Option) bool { return !o.Has(traits) })
}

// Without returns the operands, and the options that have none of the traits.
func (l List) Without(traits Trait) List {
	return slices.DeleteFunc(slices.Clone(l), func(o Option) bool { return o.Has(traits) })
}

// Contains reports whether any option starts with one of these words.
func (l List) Contains(words ...string) bool {
	return slices.ContainsFunc(l, func(o Option) bool { return slices.Contains(words, o.Words[0]) })
}

// Values returns the value of each use of an option.
func (l List) Values(name string) []string {
	var values []string
	for _, option := range l {
		if option.Name == name {
			values = append(values, option.Value)
		}
	}
	return values
}

// Last returns the value of the last use of an option, or "".
func (l List) Last(name string) string {
	if values := l.Values(name); len(values) > 0 {
		return values[len(values)-1]
	}
	return ""
}

// Operands returns the files.
func (l List) Operands() []string { return l.Values("") }

// Enabled reports whether a flag is given, and not taken back by a later opposite.
func (l List) Enabled(flag, opposite string) bool {
	for _, option := range slices.Backward(l) {
		if word := option.Words[0]; word == flag || word == opposite {
			return word == flag
		}
	}
	return false
}

// ChoosesCXXLibrary reports whether the options keep clang from using the libstdc++ that it would detect.
func (l List) ChoosesCXXLibrary() bool {
	return l.Has(ChoosesLibrary) || l.Last("-stdlib") == "libc++"
}
