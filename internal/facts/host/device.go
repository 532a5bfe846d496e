package host

import (
	"io/fs"
	"os"
	"strconv"
	"strings"

	"golang.org/x/sys/unix"
)

// Device describes a device node and this user's access to it.
type Device struct {
	Mode   fs.FileMode
	GID    uint32
	Group  string // "" if the number has no name here
	Usable bool   // may be opened to read and write
}

// Device describes a device node without opening it.
func (h *Host) Device(p string) (Device, bool) {
	at, err := h.locate(p)
	if _, absent := h.Stat(p); err != nil || absent != nil {
		return Device{}, false
	}
	h.accessTo(p).use = useDevice
	device, err := h.files.device(at)
	return device, err == nil
}

func (d disk) device(p string) (Device, error) {
	info, err := infoOf(os.Stat(d.root + p))
	if err != nil {
		return Device{}, err
	}
	device := Device{Mode: info.Mode.Perm(), GID: info.GID, Usable: unix.Access(d.root+p, unix.R_OK|unix.W_OK) == nil}
	// /etc/group lists user names, so this read is not recorded. If it fails, the group has only its number.
	groups, _ := d.read("/etc/group", maxFileSize)
	for line := range strings.Lines(string(groups)) {
		if fields := strings.Split(line, ":"); len(fields) > 2 && fields[2] == strconv.Itoa(int(info.GID)) {
			device.Group = fields[0]
			break
		}
	}
	return device, nil
}
