package toolkit

import (
	"cmp"
	"crypto/sha256"
	"encoding/hex"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"rules_rocm/internal/actions/process"
	"rules_rocm/internal/facts/compiler"
	"rules_rocm/internal/format/words"
	"rules_rocm/internal/tables/clangopt"
	"rules_rocm/internal/tables/envvar"
	"rules_rocm/internal/tables/gfx"
)

// Command returns the command that runs a program of the toolkit, or any other program, in the environment that it needs.
func (s *Settings) Command(args ...string) process.Command {
	cmd := process.Command{Args: args, Unset: compiler.Overriding()}
	if len(s.LibraryPath) > 0 && s.Owns(args[0]) {
		dirs := slices.Clone(s.LibraryPath)
		if old := ProcessEnv(envvar.LibraryPath); old != "" {
			dirs = append(dirs, old)
		}
		cmd.Env = []string{string(envvar.LibraryPath) + "=" + strings.Join(dirs, ":")}
	}
	return cmd
}

// InstallFlags tie clang to the install.
func (s *Settings) InstallFlags(targets []gfx.Target) []string {
	flags := []string{"--rocm-path=" + s.HIPPrefix, "--rocm-device-lib-path=" + s.Bitcode, "--hip-version=" + s.HIPVersion, "-no-canonical-prefixes"}
	if s.Sysroot != "" {
		flags = append(flags, "--sysroot="+s.Sysroot)
	}
	codeObject := s.CodeObject
	if slices.ContainsFunc(targets, gfx.Target.IsGeneric) {
		codeObject = gfx.GenericCodeObject
	}
	if codeObject != 0 {
		flags = append(flags, "-mcode-object-version="+strconv.Itoa(codeObject))
	}
	return flags
}

// WithOwnHeadersLast moves the toolkit's include directories after all others, and adds HIP's. A project's own copy
// of a ROCm library then wins over the installed one, in whatever order its dependencies are listed.
func (s *Settings) WithOwnHeadersLast(options clangopt.List) []string {
	var others, own []string
	for _, option := range options {
		if option.Name == "-isystem" && s.Owns(option.Value) {
			own = append(own, option.Words...)
		} else {
			others = append(others, option.Words...)
		}
	}
	if s.HIPInclude != "" { // clang itself would put it after /usr/include, where another HIP may be
		own = append(own, "-isystem", s.HIPInclude)
	}
	return append(others, own...)
}

// CUIDFlag returns the -cuid, which clang appends to the names of a source's static kernels. Clang would derive it
// from the command line and the source's real path, which differ between actions and between checkouts.
func CUIDFlag(unit string) string {
	sum := sha256.Sum256([]byte(unit))
	return "-cuid=" + hex.EncodeToString(sum[:8])
}

// AppendedToCompile returns the flags of HIPCC_COMPILE_FLAGS_APPEND: as configured, then as the action has them.
func (s *Settings) AppendedToCompile(getenv Getenv) (clangopt.List, error) {
	return s.appended(s.CompileAppend, envvar.CompileAppend, getenv(envvar.CompileAppend))
}

// AppendedToLink does the same for HIPCC_LINK_FLAGS_APPEND.
func (s *Settings) AppendedToLink(getenv Getenv) (clangopt.List, error) {
	return s.appended(s.LinkAppend, envvar.LinkAppend, cmp.Or(getenv(envvar.LinkAppend), getenv(envvar.LinkAppendTypo)))
}

func (s *Settings) appended(configured []string, name envvar.Name, value string) (clangopt.List, error) {
	flags, err := words.Split(value)
	if err != nil {
		return nil, fmt.Errorf("in %s, %w: quote its flags as for a shell", name, err)
	}
	if !slices.Equal(flags, configured) {
		flags = slices.Concat(configured, flags)
	}
	var respelled []string
	for _, option := range s.Loadable(clangopt.Parse(flags)) {
		respelled = append(respelled, Respelled(option)...)
	}
	return clangopt.Parse(respelled), nil
}

// Loadable returns options without those that would give a program which the runtime cannot load.
func (s *Settings) Loadable(options clangopt.List) clangopt.List {
	if s.RuntimeUnpacks() {
		return options
	}
	return options.Without(clangopt.Bundling)
}

// IsVerbose reports whether the user wants each command printed.
func (s *Settings) IsVerbose(options clangopt.List, getenv Getenv) bool {
	return s.Verbose || options.Contains(clangopt.Log) || getenv(envvar.Verbose) == "1" || strings.Trim(getenv(envvar.HIPCCVerbose), "0") != ""
}

// DependencyFlags have each pass of one call print a rule for make, with all the headers that it read. The file
// that clang itself writes lists only what the host pass read.
func DependencyFlags(target string, withSystemHeaders bool) []string {
	options := []string{"-dependency-file", "-", "-MT", target}
	if withSystemHeaders {
		options = append(options, "-sys-header-deps")
	}
	var flags []string
	for _, option := range options {
		flags = append(flags, "-Xpreprocessor", option)
	}
	return flags
}
