package main

import "C"

import (
	"encoding/binary"
	"errors"
	"fmt"
	"rules_rocm/tools/simulate/internal/codeobject"
)

// wrapperMagic is "HIPF".
const wrapperMagic = 0x48495046

// registerBundle loads the bundle at once, where HIP waits for its first use, so that a missing
// target or kernel fails even if it is never launched.
//
//export registerBundle
func registerBundle(result *handle, wrapperAddress uint64) {
	serve("registering a bundle", func() error {
		// The wrapper holds a magic number, a version and the bundle's address.
		wrapper := hostBytes(wrapperAddress, 16)
		magic, bundle := binary.LittleEndian.Uint32(wrapper), binary.LittleEndian.Uint64(wrapper[8:])
		if magic != wrapperMagic || bundle == 0 {
			return fmt.Errorf("its wrapper has the magic number %#x and the address %#x", magic, bundle)
		}
		// With -fgpu-rdc, several objects can register one bundle, and they share its variables.
		for _, m := range modules {
			if m.bundle == bundle {
				m.users++
				*result = m.handle
				return nil
			}
		}
		m, err := load(hostImage(bundle))
		if errors.Is(err, codeobject.ErrForOthers) {
			*result = forOthers
			return nil
		} else if err == nil {
			m.bundle, *result = bundle, m.handle
		}
		return err
	})
}

//export registerKernel
func registerKernel(h handle, stub uint64, name *C.char) {
	serveModule("registering a kernel", h, func(m *module) (err error) {
		m.kernels[stub], err = m.Kernel(C.GoString(name))
		return err
	})
}

// registerVariable does not look the variable up yet: clang may drop one that the host never uses.
//
//export registerVariable
func registerVariable(h handle, shadow uint64, name *C.char) {
	serveModule("registering a variable", h, func(m *module) error {
		m.variables[shadow] = C.GoString(name)
		return nil
	})
}

// variableRange returns the device address of a part of a registered variable.
//
//export variableRange
func variableRange(result *uint64, shadow, offset, size uint64) {
	serve("using a device variable", func() error {
		for _, m := range modules {
			name, found := m.variables[shadow]
			if !found {
				continue
			}
			address, length, err := m.Variable(name)
			if err == nil && (offset > length || size > length-offset) {
				err = fmt.Errorf("wild memory access: %d bytes at offset %d of %s, which has %d", size, offset, name, length)
			}
			*result = address + offset
			return err
		}
		return fmt.Errorf("no variable is registered at %#x", shadow)
	})
}
