// Package host is the only door to files, variables and programs. It stands for this machine, a
// directory or a snapshot, and it records what it is asked. That record gives the "looked in" lines
// of messages, the paths that Bazel watches, and snapshots.
package host

import (
	"context"
	"os"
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
