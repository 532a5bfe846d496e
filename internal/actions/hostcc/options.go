package hostcc

import (
	"slices"

	"rules_rocm/internal/tables/clangopt"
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
func slotOf(option clangopt.Option) Slot {
	switch option.Name + option.Value {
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
	// SystemDirs are the include directories that clang must search in place of its own.
	SystemDirs []string `json:"system_dirs"`
	// Unknown are the toolchain's options that clang does not accept, and that were dropped.
	Unknown []string `json:"unknown"`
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
