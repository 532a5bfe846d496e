package main

import "C"

import (
	"encoding/binary"
	"errors"
	"fmt"
	"math"
	"unsafe"

	"rules_rocm/tools/simulate/internal/gpu"
)

// These are the keys in the "extra" list of hipModuleLaunchKernel.
const (
	extraBuffer     = 1 // HIP_LAUNCH_PARAM_BUFFER_POINTER
	extraBufferSize = 2 // HIP_LAUNCH_PARAM_BUFFER_SIZE
	extraEnd        = 3 // HIP_LAUNCH_PARAM_END
)

//export launchRegistered
func launchRegistered(stub uint64, grid, block *uint32, ldsSize, arguments uint64) {
	serve("hipLaunchKernel", func() error { return launch(stub, grid, block, ldsSize, arguments, 0) })
}

//export launchLoaded
func launchLoaded(kernel handle, grid, block *uint32, ldsSize, arguments, extra uint64) {
	serve("hipModuleLaunchKernel", func() error { return launch(kernel, grid, block, ldsSize, arguments, extra) })
}

func launch(key uint64, grid, block *uint32, ldsSize, arguments, extra uint64) error {
	kernel, err := findKernel(key)
	if err != nil {
		return err
	}
	l := gpu.Launch{
		Grid:           gpu.Dim3(unsafe.Slice(grid, 3)),
		Block:          gpu.Dim3(unsafe.Slice(block, 3)),
		DynamicLDSSize: uint32(min(ldsSize, math.MaxUint32)),
	}
	switch {
	case arguments != 0 && extra != 0:
		return errors.New("the arguments are given both as a list and as a buffer")
	case arguments != 0:
		l.Values = gatherArguments(kernel, arguments)
	case extra != 0:
		if word(extra, 0) != extraBuffer || word(extra, 2) != extraBufferSize || word(extra, 4) != extraEnd {
			return errors.New("the extra list must give the buffer, then its size, and then end")
		}
		l.Values = hostBytes(word(extra, 1), word(word(extra, 3), 0))
	}
	return kernel.Run(l)
}

func findKernel(key uint64) (*gpu.Kernel, error) {
	for _, m := range modules {
		if kernel, found := m.kernels[key]; found {
			return kernel, nil
		}
	}
	return nil, fmt.Errorf("no kernel is registered at %#x", key)
}

// gatherArguments copies the values that a list of pointers leads to.
func gatherArguments(kernel *gpu.Kernel, pointers uint64) []byte {
	segment := make([]byte, kernel.ExplicitSize())
	for i, argument := range kernel.Arguments {
		if !argument.Hidden() {
			copy(segment[argument.Offset:], hostBytes(word(pointers, i), argument.Size))
		}
	}
	return segment
}

// word returns an element of an array of pointers or sizes on the host.
func word(array uint64, index int) uint64 {
	return binary.LittleEndian.Uint64(hostBytes(array+8*uint64(index), 8))
}
