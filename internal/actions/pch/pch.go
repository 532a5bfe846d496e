// Package pch makes precompiled headers, and decides whether a compile's result is the same with one as without.
//
// A precompiled header holds clang's syntax tree and macros, but not all of clang's state. Comparing Preprocessor, Sema,
// SemaCUDA and ASTContext with what ASTWriter stores gives this list, with what is done about each:
//
//   - The numbering of lambdas outside functions (MangleNumberingContexts), which HIP uses in names. Survey refuses such a lambda.
//   - The device variables that host code uses (CUDADeviceVarODRUsedByHost). Survey refuses such a use.
//   - The stacks of pragmas (VisContext, PragmaAttributeStack and others). Survey refuses an open one.
//   - The stacks of push_macro (PragmaPushMacroInfo). Clang's own headers leave one open, so Vouches refuses a compile that names its macro.
//   - Errors that wait until a function is needed on one side (DeviceDeferredDiags). Survey lists the functions that may
//     have one, and Vouches refuses a compile that needs any of them.
//   - The counter behind names such as $_0, and the order of the definitions that are always emitted. See Vouches.
//   - The state of warnings (UnusedPrivateFields and others). System headers get no warnings.
//
// A project's own headers make such state in more ways than can be checked, so they are never precompiled. Only
// the headers of clang, libc, the C++ library and the HIP runtime are.
//
// Templates are instantiated where they would be without a precompiled header, since -fpch-instantiate-templates changes
// the order of the functions in the result.
package pch

import (
	"bytes"
	"maps"
	"os"
	"path"
	"slices"
	"strings"

	"rules_rocm/internal/format/binfmt"
	"rules_rocm/internal/tables/clangopt"
)

// A Command holds the parts of a cc1 job that can change a precompiled header.
type Command struct {
	// Options are all that are neither macros, include directories, forced includes nor warnings.
	Options []string `json:"options"`
	// Macros maps each name to the last -D or -U option for it.
	Macros map[string]string `json:"macros"`
	// TrustedDirs are the include directories of the toolchain and the toolkit, in order.
	TrustedDirs []string `json:"trusted_dirs"`
	// Includes are the values of -include.
	Includes []string `json:"includes"`

	otherDirs clangopt.List
	isDevice  bool
	isAllowed bool
}

// NewCommand sorts the options of a cc1 job. isToolkits tells the include directories that belong to ROCm.
func NewCommand(job []string, isToolkits func(dir string) bool) Command {
	options := clangopt.Parse(job[1 : len(job)-1]).Without(clangopt.PerSource | clangopt.Warning)
	c := Command{
		Macros:    map[string]string{},
		otherDirs: clangopt.Parse([]string{"-iquote", "."}), // -include looks there first
		isDevice:  options.Contains("-fcuda-is-device"),
		isAllowed: !options.Has(clangopt.NoPrecompile),
	}
	for _, option := range options {
		switch {
		case option.Has(clangopt.Macro):
			c.Macros[option.MacroName()] = option.Name + option.Value
		case option.Has(clangopt.BuiltInDir) || option.Has(clangopt.SystemDir) && isToolkits(option.Value):
			c.TrustedDirs = append(c.TrustedDirs, option.Value)
		case option.Has(clangopt.SearchDir):
			c.otherDirs = append(c.otherDirs, option)
		case option.Name == "-include":
			c.Includes = append(c.Includes, option.Value)
		default:
			c.Options = append(c.Options, option.Words...)
		}
	}
	// The driver adds the install's include directory with -idirafter. Clang drops that if the directory is searched earlier.
	c.otherDirs = slices.DeleteFunc(c.otherDirs, func(dir clangopt.Option) bool {
		return dir.Name == "-idirafter" && slices.Contains(c.TrustedDirs, dir.Value)
	})
	return c
}

// A Manifest describes a precompiled header. The zero value stands for none.
type Manifest struct {
	File    string  `json:"file"`
	Command Command `json:"command"`
	// Header is the rule's precompiled_header if the file holds its leading includes, which are Leading. Otherwise it is "".
	Header  string   `json:"header"`
	Leading []string `json:"leading"`
	// WorkingDir is the absolute path by which the file refers to the execution root.
	WorkingDir string `json:"working_dir"`
	// Read are the headers in it.
	Read []string `json:"read"`
	// Lookups are the names that those headers may have included, whether or not they were found.
	Lookups Lookups `json:"lookups"`
	// Suspects are the symbols, in order, with which clang may have had an error in store.
	Suspects []string `json:"suspects"`
	// OpenMacros are those that the headers have pushed and not popped.
	OpenMacros []string `json:"open_macros"`
}

// Fits reports whether a compile would read the same text as the precompiled header did. Clang's own check is too
// lenient for that: it accepts more macros and other include directories, whether or not they change anything.
func (m Manifest) Fits(c Command) bool {
	if m.File == "" || !c.isAllowed || !slices.Equal(m.Command.Options, c.Options) || !isWorkingDir(m.WorkingDir) {
		return false
	}
	includes := m.Command.Includes
	if m.Header != "" {
		includes = append(slices.Clip(includes), m.Header)
	}
	if len(c.Includes) < len(includes) || !slices.Equal(c.Includes[:len(includes)], includes) {
		return false
	}
	// A directory that the precompiled header had too is searched again, since its files may be inputs only of this compile.
	searched, remaining := slices.Clone(c.otherDirs), m.Command.TrustedDirs
	for _, dir := range c.TrustedDirs {
		if len(remaining) > 0 && remaining[0] == dir {
			remaining = remaining[1:]
		} else {
			searched = append(searched, clangopt.One("-isystem", dir))
		}
	}
	return len(remaining) == 0 && !slices.ContainsFunc(searched, m.Lookups.foundIn) && !m.mentions(changedMacros(m.Command.Macros, c.Macros))
}

func isWorkingDir(dir string) bool {
	named, namedErr := os.Stat(dir)
	current, currentErr := os.Stat(".")
	return namedErr == nil && currentErr == nil && os.SameFile(named, current)
}

func changedMacros(before, after map[string]string) []string {
	names := slices.AppendSeq(slices.Collect(maps.Keys(before)), maps.Keys(after))
	return slices.DeleteFunc(names, func(name string) bool { return before[name] == after[name] })
}

// mentions reports whether any of the names occurs in what was precompiled. A name that ## pasted
// together is in no header's text, but clang stores it among the identifiers, each of which ends with a NUL.
func (m Manifest) mentions(names []string) bool {
	if len(names) == 0 {
		return false
	}
	if m.Command.mentions(names, m.Read) {
		return true
	}
	data, err := os.ReadFile(m.File)
	return err != nil || slices.ContainsFunc(names, func(name string) bool { return bytes.Contains(data, []byte(name+"\x00")) })
}

// mentions reports whether any of the names occurs in the command's macros or in one of the files.
func (c Command) mentions(names, files []string) bool {
	mentionedIn := func(text []byte) bool {
		return slices.ContainsFunc(names, func(name string) bool { return hasWord(text, name) })
	}
	for _, option := range c.Macros {
		if mentionedIn([]byte(option[len("-D"):])) {
			return true
		}
	}
	return slices.ContainsFunc(files, func(file string) bool {
		text, err := os.ReadFile(file)
		return err != nil || mentionedIn(text)
	})
}

// holds reports whether a file is the precompiled header or one of the headers in it.
func (m Manifest) holds(file string) bool {
	return path.Clean(file) == m.File || slices.Contains(m.Read, file)
}

func hasWord(text []byte, word string) bool {
	isLetter := func(i int) bool {
		return i >= 0 && i < len(text) && (text[i] == '_' || '0' <= text[i] && text[i] <= '9' || 'a' <= text[i]|0x20 && text[i]|0x20 <= 'z')
	}
	for start := 0; start < len(text); start++ {
		i := bytes.Index(text[start:], []byte(word))
		if i < 0 {
			break
		}
		start += i
		if !isLetter(start-1) && !isLetter(start+len(word)) {
			return true
		}
	}
	return false
}

// Vouches reports whether the unoptimised bitcode and the diagnostics of a compile that used the precompiled header
// are those of a compile without it. If not, the source must be compiled again. read are the files that the compile read.
func (m Manifest) Vouches(c Command, bitcode []byte, diagnostics string, read []string) bool {
	if len(m.OpenMacros) > 0 && c.mentions(m.OpenMacros, slices.DeleteFunc(slices.Clone(read), m.holds)) {
		return false
	}
	// A precompiled header spells its headers' paths otherwise, and reaches them through other includes.
	showsHeader := func(header string) bool { return strings.Contains(diagnostics, path.Base(header)+":") }
	if diagnostics != "" && slices.ContainsFunc(m.Read, showsHeader) || binfmt.BitcodeMentions(bitcode, m.WorkingDir+"/") {
		return false
	}
	symbols, err := binfmt.BitcodeSymbols(bitcode)
	return err == nil && !slices.ContainsFunc(symbols, func(symbol binfmt.BitcodeSymbol) bool {
		_, isSuspect := slices.BinarySearch(m.Suspects, symbol.Name)
		// Clang numbers such names as it meets them, and meets fewer with a precompiled header.
		isNumbered := strings.Contains(symbol.Name, "$_")
		return isSuspect || isNumbered || c.isDevice && isDoubtfulOnDevice(symbol) || !c.isDevice && isDoubtfulOnHost(symbol)
	})
}

// isDoubtfulOnDevice is true for an undefined symbol, which is what a use of a host function, a host variable or an
// exception leaves behind when its error is lost. It is also true for a virtual table, which keeps __cxa_pure_virtual
// alive. That and the functions of assert are the definitions that are always emitted, and clang reads them back in another order.
func isDoubtfulOnDevice(symbol binfmt.BitcodeSymbol) bool {
	isResolvedLater := strings.HasPrefix(symbol.Name, "llvm.") || strings.HasPrefix(symbol.Name, "__oclc_")
	return symbol.IsUndefined && !isResolvedLater && isCodeOrMangled(symbol) || strings.HasPrefix(symbol.Name, "_ZTV")
}

// isDoubtfulOnHost is true for a function of the device libraries.
func isDoubtfulOnHost(symbol binfmt.BitcodeSymbol) bool {
	return strings.HasPrefix(symbol.Name, "__ocml_") || strings.HasPrefix(symbol.Name, "__ockl_")
}

// isCodeOrMangled tells what the precompiled headers can declare from a source's own "extern __shared__" array.
func isCodeOrMangled(symbol binfmt.BitcodeSymbol) bool {
	return symbol.IsFunction || strings.HasPrefix(symbol.Name, "_Z")
}

// WithOwnHeaders returns all that a compile read, given the list that clang wrote of it.
func (m Manifest) WithOwnHeaders(listed []string) []string {
	return slices.DeleteFunc(slices.Concat(m.Read, listed), func(file string) bool { return path.Clean(file) == m.File })
}
