package main

// #include <stdlib.h>
import "C"

import (
	"unsafe"

	"rules_rocm/tools/simulate/internal/gpu"
)

//export allocate
func allocate(address *uint64, size uint64) {
	serve("hipMalloc", func() error {
		if *address = 0; size > 0 {
			*address = memory.Allocate(size)
		}
		return nil
	})
}

//export allocateOnHost
func allocateOnHost(address *uint64, size uint64) {
	serve("hipHostMalloc", func() error {
		if *address = 0; size > 0 {
			*address = uint64(uintptr(C.malloc(C.size_t(size))))
			memory.Share(*address, hostBytes(*address, size))
		}
		return nil
	})
}

//export release
func release(address uint64) {
	serve("hipFree", func() error {
		if address == 0 {
			return nil
		}
		err := memory.Free(address)
		if err == nil && !gpu.IsDeviceAddress(address) {
			C.free(unsafe.Add(nil, address))
		}
		return err
	})
}

//export fill
func fill(address uint64, value int32, size uint64) {
	serve("hipMemset", func() error {
		if size == 0 {
			return nil
		}
		data, err := memory.Bytes(address, size)
		for i := range data {
			data[i] = byte(value)
		}
		return err
	})
}

//export copyMemory
func copyMemory(to, from, size uint64) {
	serve("hipMemcpy", func() error {
		source, err := anyBytes(from, size)
		if err != nil {
			return err
		}
		destination, err := anyBytes(to, size)
		copy(destination, source)
		return err
	})
}

// anyBytes returns the memory at an address of the host or of the device.
func anyBytes(address, size uint64) ([]byte, error) {
	switch {
	case size == 0:
		return nil, nil
	case gpu.IsDeviceAddress(address) || address == 0:
		return memory.Bytes(address, size)
	default:
		return hostBytes(address, size), nil
	}
}
