package install

import (
	"iter"
	"path"

	"rules_rocm/internal/facts/host"
	"rules_rocm/internal/facts/origin"
	"rules_rocm/internal/tables/envvar"
)

// DefaultRoot is where AMD's packages put ROCm.
const DefaultRoot = "/opt/rocm"

// Candidate is a directory that may be an install.
type Candidate struct {
	Root string
	From origin.Origin
	// Guess is set for a directory that is not specific to ROCm, such as /usr. If it is unreadable, that is
	// not reported.
	Guess bool
}

// Candidates yields the directories that may hold an install, best first. It is lazy, so that Bazel does not
// watch the directories after the chosen one.
func Candidates(h *host.Host) iter.Seq[Candidate] {
	return func(yield func(Candidate) bool) {
		seen := map[string]bool{}
		try := func(dir string, from origin.Origin, guess bool) bool {
			view := h
			if guess {
				view = h.Lenient()
			}
			for root := range Inside(view, dir) {
				if !seen[root] && !yield(Candidate{root, from, guess}) {
					return false
				}
				seen[root] = true
			}
			return true
		}
		if !try(DefaultRoot, origin.UsualRoot, false) {
			return
		}
		for _, dir := range h.Lenient().Newest("/opt", "rocm-") {
			if !try(dir, origin.NewestRoot, false) {
				return
			}
		}
		for dir, tool := range prefixesOnPath(h) {
			if !try(dir, origin.ToolOnPath(tool), true) {
				return
			}
		}
		for _, name := range []envvar.Name{envvar.CondaPrefix, envvar.VirtualEnv} {
			if dir := h.Getenv(name); dir != "" && !try(h.Abs(dir), origin.Environment(name), true) {
				return
			}
		}
		_ = try("/usr/local", origin.SystemPrefix, true) && try("/usr", origin.SystemPrefix, true)
	}
}

// prefixesOnPath yields the prefix of each of ROCm's tools on PATH, and the tool's name.
func prefixesOnPath(h *host.Host) iter.Seq2[string, string] {
	return func(yield func(string, string) bool) {
		for _, dir := range h.Dirs(envvar.Path) {
			if !h.Lenient().IsDir(dir) {
				continue
			}
			for _, name := range []string{"hipcc", "hipconfig", "amdclang++", "rocminfo", "rocm-sdk"} {
				if tool := path.Join(dir, name); h.Lenient().IsFile(tool) {
					for _, bin := range []string{path.Dir(h.Real(tool)), h.Real(dir)} {
						if !yield(RootAbove(path.Dir(bin)), name) {
							return
						}
					}
					break
				}
			}
		}
	}
}

// RootAbove returns the install's root, given that root or one of its subdirectories hip, llvm and lib/llvm.
func RootAbove(dir string) string {
	switch parent := path.Dir(dir); {
	case path.Base(dir) == "llvm" && path.Base(parent) == "lib":
		return path.Dir(parent)
	case path.Base(dir) == "llvm", path.Base(dir) == "hip":
		return parent
	}
	return dir
}

// Inside yields dir, and then the installs that may be nested in it: TheRock's core directories and its
// Python wheels.
func Inside(h *host.Host, dir string) iter.Seq[string] {
	return func(yield func(string) bool) {
		if !yield(dir) || !h.IsDir(dir) {
			return
		}
		roots := h.Lenient().Newest(dir, "core-")
		if core := path.Join(dir, "core"); h.IsDir(core) {
			roots = append([]string{core}, roots...)
		}
		for _, root := range append(roots, wheels(h.Lenient(), dir)...) {
			if !yield(root) {
				return
			}
		}
	}
}

// Unpacked yields the directories that may be the install's root in an archive that was unpacked into dir.
func Unpacked(h *host.Host, dir string) iter.Seq[string] {
	return func(yield func(string) bool) {
		topDirs := []string{dir}
		for _, name := range h.List(dir, "") {
			topDirs = append(topDirs, path.Join(dir, name))
		}
		for _, top := range topDirs {
			for _, place := range append([]string{top, top + "/usr", top + DefaultRoot}, h.Newest(top+"/opt", "rocm-")...) {
				for root := range Inside(h, place) {
					if h.IsDir(root) && !yield(root) {
						return
					}
				}
			}
		}
	}
}
