package host

import (
	"errors"
	"os"
	"path"
	"slices"
)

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
