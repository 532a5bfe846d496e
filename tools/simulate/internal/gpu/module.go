package gpu

import (
	"encoding/binary"
	"errors"
	"fmt"
	"maps"
	"slices"

	"rules_rocm/tools/simulate/internal/codeobject"
)

// A Module is a code object in device memory.
type Module struct {
	memory *Memory
	object *codeobject.Object
	base   uint64
	// decoded holds each instruction that has been reached, by its address.
	decoded map[uint64]*instruction
}

// Load copies a code object into device memory. Its segments keep their distances, because code
// finds variables relative to the program counter.
func (m *Memory) Load(object *codeobject.Object) (*Module, error) {
	module := &Module{m, object, m.reserve(), make(map[uint64]*instruction)}
	for _, segment := range object.Segments {
		// Clang may widen a load up to its alignment, which can take it past the last variable.
		padding := make([]byte, -(segment.Address+uint64(len(segment.Data)))%16)
		m.add(block{module.base + segment.Address, slices.Concat(segment.Data, padding), segment.Writable})
	}
	for _, relocation := range object.Relocations {
		slot, err := m.Bytes(module.base+relocation.Address, 8)
		if err != nil {
			return nil, fmt.Errorf("applying a relocation: %w", err)
		}
		binary.LittleEndian.PutUint64(slot, module.base+relocation.Target)
	}
	return module, nil
}

// Unload removes the module from device memory.
func (m *Module) Unload() error {
	var err error
	for _, segment := range m.object.Segments {
		err = errors.Join(err, m.memory.Free(m.base+segment.Address))
	}
	return err
}

// Variable returns the device address and the size of a variable.
func (m *Module) Variable(name string) (address, size uint64, err error) {
	symbol, found := m.object.Symbols[name]
	if !found {
		return 0, 0, fmt.Errorf("the code object lacks the symbol %s", name)
	}
	return m.base + symbol.Address, symbol.Size, nil
}

// A Kernel is a kernel of a loaded module.
type Kernel struct {
	*codeobject.Kernel
	module            *Module
	descriptor        descriptor
	descriptorAddress uint64
}

// A descriptor is the kernel descriptor of LLVM's AMDGPUUsage page.
type descriptor struct {
	StaticLDSSize, ScratchSize uint32
	_                          [8]byte
	EntryOffset                int64
	_                          [24]byte
	Resources1, Resources2     uint32 // COMPUTE_PGM_RSRC1 and COMPUTE_PGM_RSRC2
	Properties                 uint16
	_                          [6]byte
}

// Kernel returns the kernel with a mangled name.
func (m *Module) Kernel(name string) (*Kernel, error) {
	metadata, found := m.object.Kernels[name]
	if !found {
		return nil, fmt.Errorf("the code object lacks the kernel %s; it has %v", name, slices.Sorted(maps.Keys(m.object.Kernels)))
	}
	address, size, err := m.Variable(metadata.Descriptor)
	if err != nil {
		return nil, err
	}
	data, err := m.memory.Bytes(address, size)
	if err != nil {
		return nil, err
	}
	kernel := &Kernel{Kernel: metadata, module: m, descriptorAddress: address}
	if _, err := binary.Decode(data, binary.LittleEndian, &kernel.descriptor); err != nil {
		return nil, fmt.Errorf("reading %s: %w", metadata.Descriptor, err)
	}
	return kernel, nil
}

func (m *Module) instructionAt(address uint64) (*instruction, error) {
	if in, found := m.decoded[address]; found {
		return in, nil
	}
	// An instruction has four bytes or eight.
	code, err := m.memory.Bytes(address, 8)
	if err != nil {
		if code, err = m.memory.Bytes(address, 4); err != nil {
			return nil, err
		}
	}
	in, err := decode(code)
	if err == nil {
		m.decoded[address] = in
	}
	return in, err
}
