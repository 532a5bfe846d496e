package host

import (
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"path"
	"slices"
	"strconv"
	"strings"
	"unicode"
	"unicode/utf8"

	"golang.org/x/tools/txtar"

	"rules_rocm/internal/format/binfmt"
	"rules_rocm/internal/format/version"
	"rules_rocm/internal/tables/envvar"
)

// Snapshot returns everything that has been read, and the given flags, as an archive that FromSnapshot can
// open. Every name, value and text passes through redact.
func (h *Host) Snapshot(flags map[string]string, redact func(string) string) []byte {
	w := snapshotWriter{redact: redact}
	if h.RecordedBefore(snapshotFormat) {
		w.line("recorded", strconv.Itoa(h.recordedFormat))
	}
	if h.cwd != "" && h.cwd != "/" {
		w.line("cwd", h.cwd)
	}
	for _, name := range slices.Sorted(maps.Keys(flags)) {
		w.line("flag", name, flags[name])
	}
	for _, name := range h.variables {
		if value, set := h.LookupEnv(name); set {
			w.line("env", string(name), value)
		}
	}
	files := h.copyAccessed()
	h.keepHomeReachable(files, &w)
	for _, p := range slices.Sorted(maps.Keys(files)) {
		w.node(p, files[p])
	}
	runs := slices.SortedStableFunc(slices.Values(h.runs), func(a, b recordedRun) int { return slices.Compare(a.args, b.args) })
	for _, r := range slices.CompactFunc(runs, func(a, b recordedRun) bool { return slices.Equal(a.args, b.args) }) {
		w.run(r)
	}
	w.archive.Comment = fmt.Appendf(nil, "%s%d\ntexts %d\n%s", snapshotMagic, snapshotFormat, len(w.archive.Files), w.comment.String())
	w.archive.Files = append(w.archive.Files, txtar.File{Name: endMarker})
	return txtar.Format(&w.archive)
}

// copyAccessed copies each path that was accessed, and every symlink on the way to it.
func (h *Host) copyAccessed() memory {
	files := memory{}
	reach := func(p string) (string, error) {
		last := "/"
		at, err := resolve(h.files, p, func(step string, info Info) {
			last = step
			if n := files.add(step, info.Mode.Type()); n.mode == fs.ModeSymlink {
				n.target, _ = h.files.readlink(step) // resolve reports the failure
			}
		})
		if os.IsPermission(err) {
			files.add(last, fs.ModeDir).failure = err
		}
		return at, err
	}
	for p, entry := range h.accesses {
		at, err := reach(p)
		if err != nil {
			continue
		}
		switch n := files.add(at, fs.ModeDir); entry.use {
		case useText:
			data, err := h.files.read(at, maxFileSize)
			n.text, n.failure = new(normalizeText(data)), err
		case useLibrary:
			if n.notELF = errors.Is(entry.libraryErr, binfmt.ErrNotELF); entry.libraryErr == nil {
				n.library = &entry.library
			} else if errors.Is(entry.libraryErr, fs.ErrPermission) {
				n.failure = entry.libraryErr
			}
		case useCache:
			n.cache = entry.cacheEntriesRead()
		case useBitcode:
			n.producer, n.failure = h.files.producer(at)
		case useDevice:
			device, err := h.files.device(at)
			n.device, n.failure = &device, err
		case useListing:
			n.failure = entry.listErr
			for _, name := range entry.names {
				if slices.ContainsFunc(entry.prefixes, func(prefix string) bool { return strings.HasPrefix(name, prefix) }) {
					_, _ = reach(path.Join(at, name)) // a dangling link is copied as one
				}
			}
		case useStat:
		}
	}
	return files
}

// keepHomeReachable adds a symlink for the home directory if a parent of it is a symlink. The redacted path,
// /home/user, no longer goes through that parent.
func (h *Host) keepHomeReachable(files memory, w *snapshotWriter) {
	home := path.Clean(h.Getenv(envvar.Home))
	if target, err := resolve(files, home, nil); err == nil && path.IsAbs(home) && files[home] == nil && path.Dir(w.redact(home)) != path.Dir(home) {
		w.line("link", home, target)
	}
}

type snapshotWriter struct {
	redact  func(string) string
	comment strings.Builder
	archive txtar.Archive
}

func (w *snapshotWriter) line(kind string, words ...string) {
	w.comment.WriteString(kind)
	for _, word := range words {
		if word = w.redact(word); !needsNoQuotes(word) {
			word = strconv.Quote(word)
		}
		w.comment.WriteString(" " + word)
	}
	w.comment.WriteString("\n")
}

func needsNoQuotes(word string) bool {
	special := func(r rune) bool {
		return r <= ' ' || r == '"' || r == '#' || r == utf8.RuneError || !unicode.IsPrint(r)
	}
	return word != "" && !strings.ContainsFunc(word, special)
}

func (w *snapshotWriter) node(p string, n *node) {
	switch {
	case n.mode.IsDir():
		if len(n.children) == 0 || n.failure != nil {
			w.line("dir", p)
		}
	case n.mode == fs.ModeSymlink:
		w.line("link", p, w.linkText(p, n.target))
	case n.mode == fs.ModeNamedPipe:
		w.line("fifo", p)
	case n.device != nil:
		access := "denied"
		if n.device.Usable {
			access = "usable"
		}
		w.line("device", p, fmt.Sprintf("%04o", uint32(n.device.Mode)), fmt.Sprint(n.device.GID), n.device.Group, access)
	case n.mode == fs.ModeDevice:
		w.line("device", p, "0666", "0", "", "usable")
	case n.failure != nil:
	case n.library != nil:
		w.library(p, n.library)
	case n.notELF:
		w.line("notelf", p)
	case n.cache != nil:
		w.line("cache", p)
		for _, soname := range slices.Sorted(maps.Keys(n.cache)) {
			w.line("cache", append([]string{p, soname}, n.cache[soname]...)...)
		}
	case n.producer != "":
		w.line("bitcode", p, n.producer)
	case n.text != nil:
		w.text(p, *n.text)
	default:
		w.line("file", p)
	}
	if n.failure != nil {
		w.line("unreadable", p, n.failure.Error())
	}
}

func (w *snapshotWriter) library(p string, lib *binfmt.Library) {
	detail := func(kind string, values ...string) {
		if len(values) > 0 && values[0] != "" {
			w.line(kind, append([]string{p}, values...)...)
		}
	}
	w.line("library", append([]string{p, lib.Soname, strings.Join(lib.RunPath, ":")}, lib.Needed...)...)
	if lib.RPath {
		w.line("rpath", p)
	}
	detail("machine", lib.Machine)
	detail("interpreter", lib.Interpreter)
	detail("defines", lib.Defines...)
	detail("kernelpacks", lib.KernelPacks...)
	required := map[string][]string{}
	for _, v := range lib.Requires {
		required[v.Library] = append(required[v.Library], v.Name)
	}
	for _, name := range slices.Sorted(maps.Keys(required)) {
		detail("requires", append([]string{name}, required[name]...)...)
	}
}

// linkText returns a symlink's target. It makes a relative target absolute if redaction moves only one of the
// link's two ends.
func (w *snapshotWriter) linkText(p, target string) string {
	if whole := path.Join(path.Dir(p), target); !path.IsAbs(target) && w.redact(whole) != path.Join(path.Dir(w.redact(p)), w.redact(target)) {
		return whole
	}
	return target
}

// text adds a file to the archive. If txtar or a Markdown fence could not hold it exactly, it becomes a
// quoted line of the comment instead.
func (w *snapshotWriter) text(p, text string) {
	if needsNoQuotes(p) && utf8.ValidString(text) && strings.HasSuffix(text, "\n") && !strings.Contains("\n"+text, "\n-- ") &&
		!strings.Contains(text, "```") && !strings.Contains(text, "~~~") {
		w.archive.Files = append(w.archive.Files, txtar.File{Name: w.redact(p)[1:], Data: []byte(w.redact(text))})
	} else {
		w.line("text", p, text)
	}
}

func (w *snapshotWriter) run(r recordedRun) {
	w.line("run", r.args...)
	for _, part := range [][2]string{
		{"status", strconv.Itoa(r.result.Status)},
		{"signal", strconv.Itoa(int(r.result.Signal))},
		{"out", withoutTempPaths(r.result.Stdout)},
		{"err", withoutTempPaths(r.result.Stderr)},
		{"failure", r.failure},
	} {
		if part[1] != "" && part[1] != "0" {
			w.line("  "+part[0], part[1])
		}
	}
}

// withoutTempPaths replaces the working directory and the temporary files in a compiler's output. They say
// nothing about ROCm, may reveal a project's name, and differ from run to run.
func withoutTempPaths(text string) string {
	scratch := path.Join(os.TempDir(), "rocm_config")
	parts := strings.Split(text, `"`)
	for i, part := range parts {
		if option, _, ok := strings.Cut(part, "-compilation-dir="); ok && strings.HasPrefix(option, "-f") {
			parts[i] = option + "-compilation-dir=."
		} else if option, rest, ok := strings.Cut(part, scratch); ok && version.Major(rest) > 0 && !strings.Contains(part, "\n") {
			parts[i] = option + "/tmp/scratch" + path.Ext(rest)
		}
	}
	return strings.Join(parts, `"`)
}
