// Package host is the only way in which configuring reads files and environment variables or runs programs. A
// Host stands for this machine, for a directory that is treated as "/", or for a snapshot.
//
// A Host records every access. That record provides the "looked in" lines of messages, the paths that Bazel
// watches, and the contents of a snapshot.
package host

import (
	"context"
	"os"
)

// Host gives access to one machine. Paths are absolute, and inside that machine. Only Run may be called from
// several goroutines.
type Host struct {
	*machine
	lenient bool
}

type machine struct {
	files        fileSystem
	environ      []string
	cwd          string
	live         bool              // the machine that this process runs on, so programs can be run
	flags        map[string]string // the flags that a snapshot was taken with
	snapshotRuns []recordedRun     // the program runs that a snapshot recorded
	ctx          context.Context   // kills running programs when it is done; may be nil
	// libraryPaths maps a directory of programs to the directories that they need in LD_LIBRARY_PATH.
	libraryPaths map[string][]string
	// recordedFormat is the format of the snapshot in which this machine was first recorded. It is 0 for a snapshot
	// that was written by hand, and for anything that is not a snapshot.
	recordedFormat int
	record
}

// Open returns this machine if root is "". Otherwise root is a snapshot, or a directory that stands for "/".
func Open(root string) (*Host, error) {
	m := &machine{files: disk{root}, environ: os.Environ(), cwd: "/", live: root == ""}
	if m.live {
		m.cwd = ""
		return &Host{machine: m}, nil
	}
	info, err := os.Stat(root)
	if err != nil {
		return nil, withoutPath(err)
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

// Lenient returns a view of h in which an unreadable path counts as absent and is not reported. It is for
// places that are only guesses, such as the directories on PATH.
func (h *Host) Lenient() *Host { return &Host{h.machine, true} }

// Live reports whether h is the machine that this process runs on.
func (h *Host) Live() bool { return h.live }

// IsSnapshot reports whether h is described by a snapshot.
func (h *Host) IsSnapshot() bool {
	_, inMemory := h.files.(memory)
	return inMemory
}

// RecordedBefore reports whether h is a snapshot of a format older than the given one. The release that wrote
// it looked at fewer files, so a file that h lacks may well have existed.
func (h *Host) RecordedBefore(format int) bool {
	return h.recordedFormat != 0 && h.recordedFormat < format
}

// RecordedFlag returns the value of a flag that a snapshot was taken with.
func (h *Host) RecordedFlag(name string) string { return h.flags[name] }
