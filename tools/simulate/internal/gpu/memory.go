// Package gpu runs the kernels of a code object on MGPUSim's ALU.
//
// MGPUSim decodes and computes most instructions. This package gives it memory and registers, steps
// through the wavefronts, and refuses whatever MGPUSim would get wrong.
package gpu

import (
	"bytes"
	"cmp"
	"fmt"
	"slices"

	"github.com/sarchlab/akita/v4/mem/vm"
)

const (
	// firstDeviceAddress is not valid on the host, so host code that follows a device pointer
	// crashes, as it does with a discrete GPU.
	firstDeviceAddress = 1 << 60
	// gap separates allocations, so that an index that overruns one does not land in the next.
	gap = 1 << 36
	// garbage fills what the hardware leaves undefined, so that nothing is right by being zero.
	garbage = 0xcd
)

// Memory is all that a kernel can address. Its zero value is empty. No device address is used twice.
type Memory struct {
	blocks   []block // sorted by address
	reserved uint64  // how much address space has been handed out
}

type block struct {
	address  uint64
	data     []byte
	writable bool
}

// IsDeviceAddress reports whether an address is in the range that Allocate and Load use.
func IsDeviceAddress(address uint64) bool { return address >= firstDeviceAddress }

func undefined(size uint64) []byte { return bytes.Repeat([]byte{garbage}, int(size)) }

// Allocate returns the address of new, uninitialised device memory.
func (m *Memory) Allocate(size uint64) uint64 { return m.place(undefined(size), true) }

// Share lets kernels use host memory at its own address.
func (m *Memory) Share(address uint64, data []byte) { m.add(block{address, data, true}) }

// Free removes the block that starts at an address.
func (m *Memory) Free(address uint64) error {
	i, found := m.search(address)
	if !found {
		return fmt.Errorf("%#x is not the start of an allocation", address)
	}
	m.blocks = slices.Delete(m.blocks, i, i+1)
	return nil
}

// Bytes returns the memory itself at an address. The range must lie within one block.
func (m *Memory) Bytes(address, size uint64) ([]byte, error) {
	data, _, err := m.find(address, size)
	return data, err
}

func (m *Memory) reserve() uint64 {
	m.reserved += gap
	return firstDeviceAddress + m.reserved
}

func (m *Memory) place(data []byte, writable bool) uint64 {
	address := m.reserve()
	m.add(block{address, data, writable})
	return address
}

func (m *Memory) add(b block) {
	i, _ := m.search(b.address)
	m.blocks = slices.Insert(m.blocks, i, b)
}

func (m *Memory) search(address uint64) (int, bool) {
	return slices.BinarySearchFunc(m.blocks, address, func(b block, address uint64) int { return cmp.Compare(b.address, address) })
}

func (m *Memory) find(address, size uint64) (data []byte, writable bool, err error) {
	i, found := m.search(address)
	if !found {
		i--
	}
	if i >= 0 {
		b := m.blocks[i]
		offset, length := address-b.address, uint64(len(b.data))
		if offset <= length && size <= length-offset {
			return b.data[offset : offset+size], b.writable, nil
		}
		if offset < gap/2 {
			return nil, false, fmt.Errorf("wild memory access: %d bytes at offset %d of a block of %d bytes", size, offset, length)
		}
	}
	return nil, false, fmt.Errorf("wild memory access: %d bytes at %#x, which is not allocated on the device", size, address)
}

func (m *Memory) forKernel(address, size uint64, writes bool) ([]byte, error) {
	data, writable, err := m.find(address, size)
	if err == nil && writes && !writable {
		err = fmt.Errorf("wild memory access: a store to %#x, which is read-only", address)
	}
	return data, err
}

// storage is Memory as the ALU sees it. Its interface has no errors, so it panics.
type storage struct{ *Memory }

func (s storage) Read(_ vm.PID, address, size uint64) []byte {
	data, err := s.forKernel(address, size, false)
	if err != nil {
		panic(err)
	}
	return data
}

func (s storage) Write(_ vm.PID, address uint64, value []byte) {
	data, err := s.forKernel(address, uint64(len(value)), true)
	if err != nil {
		panic(err)
	}
	copy(data, value)
}
