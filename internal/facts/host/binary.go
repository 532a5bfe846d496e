package host

import (
	"os"
)

// OpenBinary opens a file that is too large to read whole, and returns its size. Snapshots hold no such
// files, so for a snapshot p is a path on the machine that this process runs on.
func (h *Host) OpenBinary(p string) (*os.File, int64, error) {
	if d, isDisk := h.files.(disk); isDisk && !h.live {
		at, err := h.locate(h.Abs(p))
		if err != nil {
			return nil, 0, err
		}
		p = d.root + at
	}
	info, err := infoOf(os.Stat(p))
	if err == nil {
		err = checkRegular(info)
	}
	if err != nil {
		return nil, 0, err
	}
	file, err := disk{}.open(p)
	return file, info.Size, err
}

// OfBinaries returns the machine on which OpenBinary finds its files.
func (h *Host) OfBinaries() *Host {
	if !h.IsSnapshot() {
		return h
	}
	return &Host{&machine{files: disk{}, live: true}, h.lenient}
}
