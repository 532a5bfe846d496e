package driver

import (
	"os"
	"slices"
	"strings"

	"rules_rocm/rocm_config/internal/tables/envvar"
)

// isPinned reports whether a file is one of a pinned toolkit's.
func (s *Settings) isPinned(file string) bool {
	return s.Toolkit != "" && strings.HasPrefix(file, s.Toolkit+"/")
}

// startsPinnedProgram reports whether the step may run a program of a pinned toolkit. Only a crosstool call
// that goes to this machine's host compiler does not.
func (st step) startsPinnedProgram(s *Settings, getenv Getenv) bool {
	if st.name != "" {
		return true
	}
	cmd, err := st.plan(s, getenv)
	return err == nil && s.isPinned(cmd.Args[0])
}

// extendLibraryPath puts a pinned clang's library directories into the driver's LD_LIBRARY_PATH, which its children
// inherit. It returns the NAME=VALUE entry that restores the old value.
func (s *Settings) extendLibraryPath() (undo string, err error) {
	name := string(envvar.LibraryPath)
	dirs, old := slices.Clone(s.LibraryPath), os.Getenv(name)
	if old != "" {
		dirs = append(dirs, old)
	}
	return name + "=" + old, os.Setenv(name, strings.Join(dirs, ":"))
}

// isFromSystemROCm reports whether a header is that of a ROCm in the system's directories, where the
// compiler finds the headers that a pinned toolkit lacks.
func (s *Settings) isFromSystemROCm(header string) bool {
	for _, dir := range []string{"/usr/include/", "/usr/local/include/"} {
		if rest, ok := strings.CutPrefix(header, dir); ok {
			entry, _, _ := strings.Cut(rest, "/")
			return slices.Contains(s.ROCmIncludeNames, entry)
		}
	}
	return false
}
