// Command hip is built as a shared library. It holds the state behind the HIP calls of
// shim/preload.c, which declares each exported function's parameters again.
package main

// #include <stdio.h>
import "C"

import (
	"fmt"
	"os"
	"sync"
	"syscall"
	"unsafe"

	"rules_rocm/tools/simulate/internal/gpu"
)

// failureStatus is EX_SOFTWARE, which tells a refusal from a program's own failure.
const failureStatus = 70

var (
	// mutex guards all state, so that one call runs at a time.
	mutex  sync.Mutex
	memory gpu.Memory
)

func main() {}

// serve does the work of one HIP call, and ends the program if it fails.
func serve(call string, work func() error) {
	mutex.Lock()
	defer mutex.Unlock()
	if err := work(); err != nil {
		C.fflush(nil)
		fmt.Fprintf(os.Stderr, "simulate: %s: %v\n", call, err)
		syscall.Exit(failureStatus)
	}
}

// hostBytes returns the program's own memory at an address.
func hostBytes(address, size uint64) []byte {
	return unsafe.Slice((*byte)(unsafe.Add(nil, address)), size)
}

// hostImage reads a bundle that lies at an address of the program.
type hostImage uint64

func (address hostImage) ReadAt(p []byte, offset int64) (int, error) {
	return copy(p, hostBytes(uint64(address)+uint64(offset), uint64(len(p)))), nil
}
