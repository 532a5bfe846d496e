// Package clangopt says what the options of gcc and clang mean to the rules, and parses command lines.
package clangopt

import (
	"maps"
	"slices"
	"strings"
	"sync"
)

// An Option is an option together with its value, or an operand.
type Option struct {
	// Words are as they were on the command line.
	Words []string
	// Name is the option's name in the table. It is the whole word for an unknown option, and "" for an operand.
	Name string
	// Value is the option's value, or the operand.
	Value  string
	traits Trait
}

// Has reports whether the option has any of the traits.
func (o Option) Has(traits Trait) bool { return o.traits&traits != 0 }

// IsOperand reports whether this is a file. "-", for the standard input, is one.
func (o Option) IsOperand() bool { return o.Name == "" }

// MacroName returns the macro of an option with the trait Macro.
func (o Option) MacroName() string { return o.Value[:strings.IndexAny(o.Value+"=", "=(")] }

// IsCStandard reports whether the option names a standard of C, which is meant for a rule's C sources.
func (o Option) IsCStandard() bool { return o.Name == "-std" && !strings.Contains(o.Value, "++") }

// ForwardedOption returns the option that -Xarch_PASS or -Xclang passes on, or else the option itself.
func (o Option) ForwardedOption() Option {
	if (o.Name == ForOnePass || o.Name == "-Xclang") && o.Value != "" {
		return One(o.Value)
	}
	return o
}

// AsOneWord returns the spelling that -Xarch_PASS can pass on, if the option has one that every clang accepts.
func (o Option) AsOneWord() (string, bool) {
	switch {
	case o.Name == "-O" && slices.Contains([]string{"1", "2", "s"}, o.Value): // up to clang 19, -Xarch_ takes these for clang-cl's
		return "--optimize=" + o.Value, true
	case len(o.Words) == 1:
		return o.Words[0], true
	case o.Name == "-include":
		return "--include=" + o.Value, true
	case o.Name == "-Xassembler" || o.Name == "-Xpreprocessor":
		return "-W" + o.Name[2:3] + "," + o.Value, !strings.Contains(o.Value, ",")
	case strings.HasPrefix(o.Name, "--"):
		return o.Name + "=" + o.Value, true
	}
	return o.Name + o.Value, spellings()[o.Name].form == joinedOrSeparate
}

type spelling struct {
	name   string
	form   form
	traits Trait
}

var spellings = sync.OnceValue(func() map[string]spelling {
	all := map[string]spelling{}
	for _, r := range table {
		for _, name := range r.names {
			all[name] = spelling{name, r.form, r.traits}
		}
	}
	for alias, name := range aliases {
		all[alias] = spelling{name, separate, all[name].traits}
	}
	return all
})

// longestName is an upper bound on the names in the table.
const longestName = 48

// lookUp returns the option of the longest name that fits a word, and whether its value is the next word.
func lookUp(word string) (option Option, takesNext bool) {
	for length := min(len(word), longestName); length > 0; length-- {
		s, known := spellings()[word[:length]]
		if !known {
			continue
		}
		rest := word[length:]
		afterEquals, hasEquals := strings.CutPrefix(rest, "=")
		switch {
		case rest == "" || s.form == joinedAndSeparate:
			return Option{Name: s.name, traits: s.traits}, s.form >= separate
		case hasEquals && (s.form == separate || s.form == joinedOrSeparate && strings.HasPrefix(word, "--")):
			return Option{Name: s.name, Value: afterEquals, traits: s.traits}, false
		case s.form == prefix || s.form == joinedOrSeparate:
			return Option{Name: s.name, Value: rest, traits: s.traits}, false
		}
	}
	if word == "-" || !strings.HasPrefix(word, "-") {
		return Option{Value: word}, false
	}
	return Option{Name: word}, false
}

// Parse splits a command line, without its program, into options and operands.
func Parse(words []string) List {
	list := make(List, 0, len(words))
	for len(words) > 0 {
		option, takesNext := lookUp(words[0])
		length := 1
		if takesNext && len(words) > 1 {
			option.Value, length = words[1], 2
		}
		if option.Name == "-D" && slices.Contains(hardeningMacros, option.MacroName()) {
			option.traits |= Hardening
		}
		option.Words, words = words[:length:length], words[length:]
		list = append(list, option)
	}
	return list
}

// One parses the words of one option.
func One(words ...string) Option { return Parse(words)[0] }

// Spellings returns, in order, every way to start an option that has any of the traits.
func Spellings(traits Trait) []string {
	return spellingsWhere(func(s spelling) bool { return s.traits&traits != 0 })
}

// SpellingsWithValue returns, in order, the words that are followed by a value.
func SpellingsWithValue() []string {
	return spellingsWhere(func(s spelling) bool { return s.form >= separate })
}

func spellingsWhere(wanted func(spelling) bool) []string {
	return slices.DeleteFunc(slices.Sorted(maps.Keys(spellings())), func(word string) bool { return !wanted(spellings()[word]) })
}
