package host

import (
	"errors"
	"fmt"
	"io/fs"
	"path"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"syscall"

	"golang.org/x/tools/txtar"

	"rules_rocm/internal/format/binfmt"
)

var errLongPath = errors.New("a path is longer than the limit of 4096 bytes")

// FromSnapshot returns the machine that a snapshot describes.
func FromSnapshot(data []byte) (*Host, error) {
	text, skipped := extractPasted(normalizeText(data))
	archive := txtar.Parse([]byte(text))
	first, rest, _ := strings.Cut(string(archive.Comment), "\n")
	format, err := strconv.Atoi(strings.TrimPrefix(first, snapshotMagic))
	if err != nil || format < 1 {
		if mangled := regexp.MustCompile(`(?m)^.*rocm\\?_config\Wsnapshot\W\d.*$`).FindString(normalizeText(data)); mangled != "" {
			return nil, fmt.Errorf("the snapshot's first line was changed to %.100q, probably by a log or a web page that added to its lines or joined them: attach the file itself", mangled)
		}
		return nil, fmt.Errorf("neither a directory nor a snapshot: it does not start with %q", snapshotMagic+"N")
	} else if format > snapshotFormat {
		return nil, fmt.Errorf("a snapshot of format %d, and this rocm_config reads up to %d: use a newer one", format, snapshotFormat)
	}
	count := len(archive.Files)
	if archive.Files = slices.DeleteFunc(archive.Files, func(f txtar.File) bool { return f.Name == endMarker }); format > 1 && len(archive.Files) == count {
		return nil, fmt.Errorf("the snapshot lacks its last line, %q, so it was cut off or edited: attach the whole file", "-- "+endMarker+" --")
	}
	files := memory{}
	files.add("/", fs.ModeDir)
	m := &machine{files: files, cwd: "/", flags: map[string]string{}}
	if strings.Contains("\n"+rest, "\ntexts ") { // a snapshot that was written by hand has no such line
		m.recordedFormat = format
	}
	for _, f := range archive.Files {
		if len(f.Name) > maxPathLength {
			return nil, errLongPath
		}
		files.add(path.Join("/", f.Name), 0).text = new(string(f.Data))
	}
	for i, line := range strings.Split(strings.ReplaceAll(rest, "\u00a0", " "), "\n") { // a real no-break space is recorded as an escape sequence
		if err := m.applyLine(files, line, len(archive.Files)); err != nil {
			return nil, fmt.Errorf("line %d of the snapshot: %w", skipped+i+2, err)
		}
	}
	return &Host{machine: m}, nil
}

// applyLine applies one line of a snapshot's comment.
func (m *machine) applyLine(files memory, line string, texts int) error {
	words, err := splitWords(line)
	if err != nil || len(words) == 0 {
		return err
	}
	kind, args := words[0], words[1:]
	if len(args) < minimumWords(kind) {
		return fmt.Errorf("%q is unknown, or lacks a value", kind)
	}
	if len(args[0]) > maxPathLength && !slices.Contains([]string{"out", "err", "failure"}, kind) {
		return errLongPath
	}
	at := func(mode fs.FileMode) *node { return files.add(path.Join("/", args[0]), mode) }
	switch kind {
	case "texts":
		if args[0] != strconv.Itoa(texts) {
			return fmt.Errorf("%s files were recorded and %d are here: it was cut off or edited", args[0], texts)
		}
	case "recorded":
		m.recordedFormat, err = strconv.Atoi(args[0])
		return err
	case "cwd":
		m.cwd = args[0]
	case "flag":
		m.flags[args[0]] = args[1]
	case "env":
		m.environ = append(m.environ, args[0]+"="+args[1])
	case "dir":
		at(fs.ModeDir)
	case "file":
		at(0)
	case "notelf":
		at(0).notELF = true
	case "absent":
		files.remove(path.Join("/", args[0]))
	case "fifo":
		at(fs.ModeNamedPipe)
	case "link":
		at(fs.ModeSymlink).target = args[1]
	case "text":
		at(0).text = &args[1]
	case "bitcode":
		at(0).producer = args[1]
	case "library":
		lib := &binfmt.Library{Soname: args[1], Needed: args[3:]}
		if at(0).library = lib; args[2] != "" {
			lib.RunPath = strings.Split(args[2], ":")
		}
	case "machine", "rpath", "interpreter", "defines", "requires", "kernelpacks":
		return extendLibrary(at(0).library, kind, args[1:])
	case "cache":
		n := at(0)
		if n.cache == nil {
			n.cache = binfmt.LoaderCache{}
		}
		if len(args) > 1 {
			n.cache[args[1]] = args[2:]
		}
	case "unreadable":
		at(0).failure = parseFailure(args[1])
	case "device":
		mode, modeErr := strconv.ParseUint(args[1], 8, 9)
		gid, gidErr := strconv.ParseUint(args[2], 10, 32)
		at(fs.ModeDevice).device = &Device{fs.FileMode(mode), uint32(gid), args[3], args[4] == "usable"}
		return errors.Join(modeErr, gidErr)
	case "run":
		m.snapshotRuns = append(m.snapshotRuns, recordedRun{args: args})
	default:
		return m.extendRun(kind, args[0])
	}
	return nil
}

func minimumWords(kind string) int {
	switch kind {
	case "texts", "recorded", "rpath", "cache", "cwd", "dir", "file", "notelf", "absent", "fifo", "run", "out", "err", "status", "signal", "failure":
		return 1
	case "flag", "env", "link", "text", "bitcode", "unreadable", "machine", "interpreter", "defines", "kernelpacks":
		return 2
	case "library", "requires":
		return 3
	case "device":
		return 5
	}
	return maxSnapshotSize
}

// extendLibrary applies a line that adds to an earlier library line.
func extendLibrary(lib *binfmt.Library, kind string, values []string) error {
	if lib == nil {
		return fmt.Errorf("%q comes before the library line of its path", kind)
	}
	switch kind {
	case "machine":
		lib.Machine = values[0]
	case "rpath":
		lib.RPath = true
	case "interpreter":
		lib.Interpreter = values[0]
	case "defines":
		lib.Defines = values
	case "kernelpacks":
		lib.KernelPacks = values
	case "requires":
		for _, name := range values[1:] {
			lib.Requires = append(lib.Requires, binfmt.SymbolVersion{Library: values[0], Name: name})
		}
	}
	return nil
}

// extendRun applies a line that adds to the last run line.
func (m *machine) extendRun(kind, value string) (err error) {
	if len(m.snapshotRuns) == 0 {
		return fmt.Errorf("%q comes before any run", kind)
	}
	switch r := &m.snapshotRuns[len(m.snapshotRuns)-1]; kind {
	case "out":
		r.result.Stdout = value
	case "err":
		r.result.Stderr = value
	case "failure":
		r.failure = value
	case "status":
		r.result.Status, err = strconv.Atoi(value)
	case "signal":
		var n int
		n, err = strconv.Atoi(value)
		r.result.Signal = syscall.Signal(n)
	}
	return err
}

// parseFailure turns recorded text back into an error. Permission errors become errno values again, because
// callers test for them.
func parseFailure(text string) error {
	for _, errno := range []syscall.Errno{syscall.EPERM, syscall.EACCES} {
		if errno.Error() == text {
			return errno
		}
	}
	return errors.New(text)
}

// splitWords splits a line at spaces. A word may be quoted as in Go, and # starts a comment.
func splitWords(line string) ([]string, error) {
	var words []string
	for line = strings.TrimSpace(line); line != "" && line[0] != '#'; line = strings.TrimSpace(line) {
		if line[0] != '"' {
			end := strings.IndexAny(line+" ", " \t")
			words, line = append(words, line[:end]), line[end:]
			continue
		}
		quoted, err := strconv.QuotedPrefix(line)
		if err != nil {
			return nil, errors.New("a quotation does not end")
		}
		word, _ := strconv.Unquote(quoted) // QuotedPrefix has checked it
		words, line = append(words, word), line[len(quoted):]
	}
	return words, nil
}
