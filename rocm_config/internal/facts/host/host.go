// Package host is the only door to files, variables and programs. It stands for this machine, a
// directory or a snapshot, and it records what it is asked. That record gives the "looked in" lines
// of messages, the paths that Bazel watches, and snapshots.
package host

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path"
	"slices"
	"strings"

	"rules_rocm/rocm_config/internal/tables/envvar"
)

// Host answers questions about one machine. Paths are absolute and inside that machine.
// Only Run may be called from several goroutines.
type Host struct {
	*machine
	lenient bool
}

type machine struct {
	tree      tree
	environ   []string
	cwd       string
	live      bool              // this very machine: programs can be run
	flags     map[string]string // what a snapshot was taken with
	replies   []reply           // what its programs said
	interrupt context.Context   // ends its programs early; may be nil
	// libraries has the directories that the loader must be told of, for the programs in a directory.
	libraries map[string][]string
	// recorded is the format of the snapshot that this machine was first recorded in, or 0.
	recorded int
	record
}

// Open returns this machine for "", and otherwise the directory or snapshot that stands for "/".
func Open(root string) (*Host, error) {
	m := &machine{tree: disk{root}, environ: os.Environ(), cwd: "/", live: root == ""}
	if m.live {
		m.cwd = ""
		return &Host{machine: m}, nil
	}
	info, err := os.Stat(root)
	if err != nil {
		return nil, cause(err)
	}
	if info.IsDir() {
		return &Host{machine: m}, nil
	}
	data, err := disk{}.read(root, maxSnapshotSize)
	if err != nil {
		return nil, err
	}
	return FromSnapshot(data)
}

// Lenient returns a view of h for places that are only tried, such as those on PATH: what cannot
// be read there is absent, and no fault.
func (h *Host) Lenient() *Host { return &Host{h.machine, true} }

// Live reports whether h is the machine that we run on.
func (h *Host) Live() bool { return h.live }

// IsSnapshot reports whether h is described by a snapshot.
func (h *Host) IsSnapshot() bool {
	_, inMemory := h.tree.(memory)
	return inMemory
}

// RecordedBefore reports whether h was recorded by a release that wrote an older format. What that
// release never looked for is absent from h, and may well have been on the machine.
func (h *Host) RecordedBefore(format int) bool { return h.recorded != 0 && h.recorded < format }

// RecordedFlag returns the value of a flag that a snapshot was taken with.
func (h *Host) RecordedFlag(name string) string { return h.flags[name] }

// LookupEnv returns a variable and whether it is set.
func (h *Host) LookupEnv(name envvar.Name) (string, bool) {
	if i, asked := slices.BinarySearch(h.variables, name); !asked {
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

// Dirs returns the directories in a variable that separates them by colons, made absolute.
func (h *Host) Dirs(name envvar.Name) []string {
	var dirs []string
	for dir := range strings.SplitSeq(h.Getenv(name), ":") {
		if dir != "" && !slices.Contains(dirs, h.Abs(dir)) {
			dirs = append(dirs, h.Abs(dir))
		}
	}
	return dirs
}

// Abs makes a path absolute and clean. It keeps links, except where a ".." leaves one.
func (h *Host) Abs(p string) string {
	if !path.IsAbs(p) {
		if h.cwd == "" {
			h.cwd, _ = os.Getwd() // without one, nothing is found under the path, and that is reported
		}
		p = h.cwd + "/" + p
	}
	if i := strings.LastIndex(p+"/", "/../"); i >= 0 {
		if above := p[:i+3]; !h.Same(above, path.Clean(above)) {
			p = h.Real(above) + p[i+3:]
		}
	}
	return path.Clean(p)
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

// Fault is something that exists and cannot be read, as opposed to something absent.
type Fault struct {
	Path string
	Err  error
}

// Faults returns what could not be read, except through a Lenient view.
func (h *Host) Faults() []Fault { return h.faults }

// ok reports whether a question about p was answered, and keeps the fault if there was one.
func (h *Host) ok(p string, err error) bool {
	if err != nil && !Absent(err) && !h.lenient {
		p = h.blame(p, err)
		if !slices.ContainsFunc(h.faults, func(f Fault) bool { return f.Path == p }) {
			h.faults = append(h.faults, Fault{p, err})
		}
	}
	return err == nil
}

// blame returns the outermost directory that causes an error, so that one fault is told once.
func (h *Host) blame(p string, err error) string {
	if _, own := h.Stat(p); own == nil {
		return p
	}
	for parent := path.Dir(p); p != "/"; p, parent = parent, path.Dir(parent) {
		if _, above := h.Stat(parent); above == nil {
			if errors.Is(err, os.ErrPermission) {
				return parent
			}
			break
		}
	}
	return p
}

// cause drops the operation and the path from an error: callers name the path themselves.
func cause(err error) error {
	if wrapped, ok := errors.AsType[*os.PathError](err); ok {
		return wrapped.Err
	}
	return err
}

func tooLarge(limit int) error { return fmt.Errorf("larger than the limit of %d MiB", limit>>20) }
