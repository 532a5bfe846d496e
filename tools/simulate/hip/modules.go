package main

import "C"

import (
	"bytes"
	"fmt"
	"io"
	"os"
	"slices"

	"rules_rocm/tools/simulate/internal/codeobject"
	"rules_rocm/tools/simulate/internal/gpu"
)

// A handle stands for a module or a kernel in the program. None is used twice.
type handle = uint64

// A module is a loaded code object, with what the program has been told of it.
type module struct {
	*gpu.Module
	handle handle
	// bundle is the address of a registered bundle, and users counts its registrations.
	bundle uint64
	users  int
	// kernels are keyed by the address of a registered stub or by a handle, and the names of
	// variables by the address of their shadows on the host.
	kernels   map[uint64]*gpu.Kernel
	variables map[uint64]string
}

var (
	// modules are in the order of loading. If two have a stub or a shadow, the first one's counts.
	modules    []*module
	lastHandle handle
)

func newHandle() handle {
	lastHandle++
	return lastHandle
}

func load(r io.ReaderAt) (*module, error) {
	object, err := codeobject.Read(r)
	if err != nil {
		return nil, err
	}
	loaded, err := memory.Load(object)
	if err != nil {
		return nil, err
	}
	m := &module{Module: loaded, handle: newHandle(), users: 1, kernels: map[uint64]*gpu.Kernel{}, variables: map[uint64]string{}}
	modules = append(modules, m)
	return m, nil
}

// forOthers is the handle of a bundle for other GPUs. Nothing of it is registered, so launching one of its kernels fails.
const forOthers = 1 << 62

// serveModule is serve for a call that names a module.
func serveModule(call string, h handle, work func(*module) error) {
	if h == forOthers {
		return
	}
	serve(call, func() error {
		i := slices.IndexFunc(modules, func(m *module) bool { return m.handle == h })
		if i < 0 {
			return fmt.Errorf("%#x is not a loaded module", h)
		}
		return work(modules[i])
	})
}

//export loadFile
func loadFile(result *handle, path *C.char) {
	serve("hipModuleLoad of "+C.GoString(path), func() error {
		data, err := os.ReadFile(C.GoString(path))
		if err != nil {
			return err
		}
		m, err := load(bytes.NewReader(data))
		if err == nil {
			*result = m.handle
		}
		return err
	})
}

//export loadImage
func loadImage(result *handle, image uint64) {
	serve("hipModuleLoadData", func() error {
		m, err := load(hostImage(image))
		if err == nil {
			*result = m.handle
		}
		return err
	})
}

//export unloadModule
func unloadModule(h handle) {
	serveModule("unloading a module", h, func(m *module) error {
		if m.users--; m.users > 0 {
			return nil
		}
		modules = slices.DeleteFunc(modules, func(other *module) bool { return other == m })
		return m.Unload()
	})
}

//export moduleKernel
func moduleKernel(result *handle, h handle, name *C.char) {
	serveModule("hipModuleGetFunction", h, func(m *module) (err error) {
		*result = newHandle()
		m.kernels[*result], err = m.Kernel(C.GoString(name))
		return err
	})
}

//export moduleVariable
func moduleVariable(addressResult, sizeResult *uint64, h handle, name *C.char) {
	serveModule("hipModuleGetGlobal", h, func(m *module) error {
		address, size, err := m.Variable(C.GoString(name))
		if addressResult != nil {
			*addressResult = address
		}
		if sizeResult != nil {
			*sizeResult = size
		}
		return err
	})
}
