package host

import (
	"io/fs"
	"maps"
	"path"
	"regexp"
	"slices"
	"strings"
)

// systemDirNames are on every machine, and so say nothing about its user.
var systemDirNames = strings.Fields("bin sbin lib lib32 lib64 libexec usr local opt home root games snap etc var tmp run share include sys dev proc mnt " +
	"rocm llvm hip . ..")

var pathInFlags = regexp.MustCompile(`(?:[\s=,]|-[IL]|-isystem)(/[^\s:,'"]*)`)

// UnusedDirNames returns the names in the paths of the recorded variables, and of the working directory, below which
// no file was found. Such a name may be that of a private project, and a replay does not need it.
func (h *Host) UnusedDirNames() []string {
	if _, isDisk := h.files.(disk); !isDisk { // a snapshot is already redacted
		return nil
	}
	given := []string{h.cwd}
	for _, name := range h.variables {
		given = append(given, strings.Split(h.Getenv(name), ":")...)
		for _, match := range pathInFlags.FindAllStringSubmatch(h.Getenv(name), -1) {
			given = append(given, match[1])
		}
	}
	unused := map[string]bool{}
	walk := func(p string, visit func(name string)) {
		_, _ = resolve(h.files, p, func(step string, info Info) { // a path that leads nowhere still has names
			target := ""
			if info.Mode.Type() == fs.ModeSymlink {
				target, _ = h.files.readlink(step)
			}
			p += "/" + step + "/" + target
		})
		for name := range strings.FieldsFuncSeq(p, func(r rune) bool { return r == '/' }) {
			visit(name)
		}
	}
	for _, p := range given {
		if path.IsAbs(p) {
			walk(p, func(name string) { unused[name] = true })
		}
	}
	for p, entry := range h.accesses {
		if entry.statDone && entry.err == nil && !entry.info.Mode.IsDir() {
			walk(p, func(name string) { delete(unused, name) })
		}
	}
	for _, name := range slices.Concat(systemDirNames, strings.Split(h.Identity().Home, "/")) {
		delete(unused, name)
	}
	return slices.Sorted(maps.Keys(unused))
}
