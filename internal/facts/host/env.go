package host

import (
	"path"
	"slices"
	"strings"

	"rules_rocm/internal/tables/envvar"
)

// LookupEnv returns a variable and whether it is set.
func (h *Host) LookupEnv(name envvar.Name) (string, bool) {
	if i, seen := slices.BinarySearch(h.variables, name); !seen {
		h.variables = slices.Insert(h.variables, i, name)
	}
	for _, pair := range h.environ {
		if rest, ok := strings.CutPrefix(pair, string(name)); ok && strings.HasPrefix(rest, "=") {
			return rest[1:], true
		}
	}
	return "", false
}

// Getenv returns a variable, or "".
func (h *Host) Getenv(name envvar.Name) string {
	value, _ := h.LookupEnv(name)
	return value
}

// AskedVariables returns, sorted, the variables that have been looked up.
func (h *Host) AskedVariables() []envvar.Name { return slices.Clone(h.variables) }

// EnvNames returns, sorted, the variables that are set and start with prefix.
func (h *Host) EnvNames(prefix envvar.Name) []envvar.Name {
	var names []envvar.Name
	for _, pair := range h.environ {
		if name, _, _ := strings.Cut(pair, "="); strings.HasPrefix(name, string(prefix)) {
			names = append(names, envvar.Name(name))
		}
	}
	slices.Sort(names)
	return names
}

// Dirs returns the directories in a colon-separated variable, as absolute paths.
func (h *Host) Dirs(name envvar.Name) []string {
	var dirs []string
	for dir := range strings.SplitSeq(h.Getenv(name), ":") {
		if dir != "" && !slices.Contains(dirs, h.Abs(dir)) {
			dirs = append(dirs, h.Abs(dir))
		}
	}
	return dirs
}

// Which returns the first program of that name on PATH, or "".
func (h *Host) Which(name string) string {
	for _, dir := range h.Dirs(envvar.Path) {
		if p := path.Join(dir, name); h.Lenient().IsFile(p) {
			return p
		}
	}
	return ""
}
