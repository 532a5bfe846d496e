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

// startsPinnedProgram is false only for the crosstool's calls that the machine's own compiler answers.
func (st step) startsPinnedProgram(s *Settings, getenv Getenv) bool {
	if st.name != "" {
		return true
	}
	cmd, err := st.plan(s, getenv)
	return err == nil && s.isPinned(cmd.Args[0])
}

// offerLibraries lets every program that the driver starts from now on find a pinned clang's libraries.
// It returns the entry of an environment that takes this back.
func (s *Settings) offerLibraries() (undo string, err error) {
	name := string(envvar.LibraryPath)
	dirs, old := slices.Clone(s.LibraryPath), os.Getenv(name)
	if old != "" {
		dirs = append(dirs, old)
	}
	return name + "=" + old, os.Setenv(name, strings.Join(dirs, ":"))
}

// isOfOtherInstall reports whether a header is that of a ROCm in the system's directories, which the
// compiler searches for what a pinned toolkit does not give it.
func (s *Settings) isOfOtherInstall(header string) bool {
	for _, dir := range []string{"/usr/include/", "/usr/local/include/"} {
		if rest, ok := strings.CutPrefix(header, dir); ok {
			entry, _, _ := strings.Cut(rest, "/")
			return slices.Contains(s.OwnHeaders, entry)
		}
	}
	return false
}
