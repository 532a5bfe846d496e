package host

import (
	"encoding/binary"
	"os"
	"runtime"
	"strconv"
	"unsafe"

	"golang.org/x/sys/unix"
)

// IsAPU asks the driver behind a render node whether its GPU is integrated.
func (h *Host) IsAPU(renderNode string) (bool, error) {
	answer, err := h.runOrReplay([]string{"ioctl", "AMDGPU_INFO_DEV_INFO", renderNode}, func() (Result, error) {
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
	return withFile(disk{}, renderNode, func(node *os.File) (bool, error) {
		if _, _, errno := unix.Syscall(unix.SYS_IOCTL, node.Fd(), ioctlAMDGPUInfo, uintptr(unsafe.Pointer(&request))); errno != 0 {
			return false, errno
		}
		return binary.NativeEndian.Uint64(reply[idsFlagsOffset:])&flagFusion != 0, nil
	})
}
