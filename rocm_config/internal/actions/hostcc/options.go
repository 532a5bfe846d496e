package hostcc

import (
	"slices"
	"strings"
)

// A Pass is one of the two ways in which clang compiles a HIP source: as host code or as device code.
type Pass string

// The passes that an option can be for.
const (
	Both   Pass = ""
	Host   Pass = "host"
	Device Pass = "device"
)

// A Slot is a place in the toolchain's command line for what a target adds.
type Slot string

// The slots.
const (
	Defines Slot = "defines"
	Copts   Slot = "copts"
)

// slotOf recognises the markers that the HIP rules put into the toolchain's command line.
func slotOf(a []string) Slot {
	switch strings.Join(a, "") {
	case "-DRULES_ROCM_DEFINES":
		return Defines
	case "-DRULES_ROCM_COPTS":
		return Copts
	}
	return ""
}

// An Option is one of clang's options with its value, or a slot.
type Option struct {
	Words []string `json:"words,omitempty"`
	Pass  Pass     `json:"pass,omitempty"`
	Slot  Slot     `json:"slot,omitempty"`
}

// Options make clang compile host code as the toolchain would.
type Options struct {
	// Target is the option that names the host's target, or none if it is clang's own.
	Target []string `json:"target"`
	// Ordered are the translated options, in the toolchain's order.
	Ordered []Option `json:"list"`
	// Search are the options that give clang the toolchain's system directories.
	Search []string `json:"search"`
	// Unknown are the toolchain's options that clang does not accept, and that were dropped.
	Unknown []string `json:"unknown"`
}

// searchChangingOptions are the prefixes of the options by which a target chooses other system directories.
var searchChangingOptions = [...]string{"-stdlib=", "--stdlib=", "--sysroot", "-isysroot", "--gcc-", "-nostdinc", "-nostdlibinc"}

// SearchFor returns Search, unless a target's own options choose the directories. Clang then searches by those.
func (o Options) SearchFor(options []string) []string {
	if slices.ContainsFunc(options, func(option string) bool { return hasAnyPrefix(option, searchChangingOptions[:]) }) {
		return nil
	}
	return o.Search
}

// Fill returns the options with a target's own in their slots, or last if the toolchain has no place for them.
func (o Options) Fill(defines, copts []Option) []Option {
	list := o.Ordered
	for _, slot := range []struct {
		name    Slot
		options []Option
	}{{Defines, defines}, {Copts, copts}} {
		i := slices.IndexFunc(list, func(option Option) bool { return option.Slot == slot.name })
		if i < 0 {
			i = len(list)
		}
		list = slices.Concat(list[:i], slot.options, list[i:])
	}
	return slices.DeleteFunc(list, func(option Option) bool { return option.Slot != "" })
}

// wordsFor returns the command line of one pass.
func wordsFor(pass Pass, options []Option) []string {
	var words []string
	for _, option := range options {
		if option.Pass == Both || option.Pass == pass {
			words = append(words, option.Words...)
		}
	}
	return words
}
