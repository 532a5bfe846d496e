package host

import (
	"errors"
	"os"
	"path"
	"slices"
)

// Fault is a path that exists but cannot be read.
type Fault struct {
	Path string
	Err  error
}

// Faults returns the paths that could not be read, except for those that were tried through a Lenient view.
func (h *Host) Faults() []Fault { return h.readErrors }

// checkRead reports whether err is nil. If err means that p exists but cannot be read, it records that.
func (h *Host) checkRead(p string, err error) bool {
	if err != nil && !Absent(err) && !h.lenient {
		p = h.outermostCause(p, err)
		if !slices.ContainsFunc(h.readErrors, func(f Fault) bool { return f.Path == p }) {
			h.readErrors = append(h.readErrors, Fault{p, err})
		}
	}
	return err == nil
}

// outermostCause returns the outermost path that causes an error, so that an unreadable directory is reported once and
// not for each file in it.
func (h *Host) outermostCause(p string, err error) string {
	if _, statErr := h.Stat(p); statErr == nil {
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
