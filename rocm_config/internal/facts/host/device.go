package host

import (
	"encoding/binary"
	"io/fs"
	"runtime"
	"strconv"
	"strings"
	"unsafe"

	"golang.org/x/sys/unix"
)

// Device is a device node, as this user finds it.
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
	h.question(p).use = useDevice
	device, err := h.tree.device(at)
	return device, err == nil
}

func (d disk) device(p string) (Device, error) {
	info, err := statFollowing(d.root + p)
	if err != nil {
		return Device{}, err
	}
	device := Device{Mode: info.Mode.Perm(), GID: info.GID, Usable: unix.Access(d.root+p, unix.R_OK|unix.W_OK) == nil}
	// The file names users, so it is read outside the record. Without it the number is still right.
	groups, _ := d.read("/etc/group", maxFileSize)
	for line := range strings.Lines(string(groups)) {
		if fields := strings.Split(line, ":"); len(fields) > 2 && fields[2] == strconv.Itoa(int(info.GID)) {
			device.Group = fields[0]
			break
		}
	}
	return device, nil
}

// IsAPU asks the driver behind a render node whether its GPU is integrated.
func (h *Host) IsAPU(renderNode string) (bool, error) {
	answer, err := h.ask([]string{"ioctl", "AMDGPU_INFO_DEV_INFO", renderNode}, func() (Result, error) {
		fusion, err := queryFusion(renderNode)
		return Result{Stdout: strconv.FormatBool(fusion)}, err
	})
	return answer.Stdout == "true", err
}

// infoRequest is struct drm_amdgpu_info of the kernel's include/uapi/drm/amdgpu_drm.h.
type infoRequest struct {
	replyAddress uint64
	replySize    uint32
	query        uint32
	_            [16]byte
}

const (
	ioctlAMDGPUInfo = 0x40206445 // DRM_IOCTL_AMDGPU_INFO
	queryDeviceInfo = 0x16       // AMDGPU_INFO_DEV_INFO
	idsFlagsOffset  = 136        // of ids_flags in struct drm_amdgpu_info_device
	flagFusion      = 1          // AMDGPU_IDS_FLAGS_FUSION
)

func queryFusion(renderNode string) (bool, error) {
	reply := new([idsFlagsOffset + 8]byte) // the kernel copies no more than is asked for
	var pinner runtime.Pinner
	pinner.Pin(reply)
	defer pinner.Unpin()
	request := infoRequest{replyAddress: uint64(uintptr(unsafe.Pointer(reply))), replySize: uint32(len(reply)), query: queryDeviceInfo}
	err := disk{}.using(renderNode, func(fd descriptor) error {
		if _, _, errno := unix.Syscall(unix.SYS_IOCTL, uintptr(fd), ioctlAMDGPUInfo, uintptr(unsafe.Pointer(&request))); errno != 0 {
			return errno
		}
		return nil
	})
	return binary.NativeEndian.Uint64(reply[idsFlagsOffset:])&flagFusion != 0, err
}
