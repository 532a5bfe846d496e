package gpu

import (
	"encoding/binary"
	"errors"
	"fmt"
	"math"
	"slices"

	"github.com/sarchlab/mgpusim/v4/amd/emu"
	"github.com/sarchlab/mgpusim/v4/amd/emu/cdna3"
	"github.com/sarchlab/mgpusim/v4/amd/kernels"
)

const maxLDSSize = 64 << 10

// Dim3 is a size or an index in x, y and z.
type Dim3 [3]uint32

func (d Dim3) count() uint64 { return uint64(d[0]) * uint64(d[1]) * uint64(d[2]) }

// index returns the nth index within a size, with x counting fastest.
func (d Dim3) index(n uint64) Dim3 {
	x, y := uint64(d[0]), uint64(d[1])
	return Dim3{uint32(n % x), uint32(n / x % y), uint32(n / x / y)}
}

// A Launch is one call of a kernel.
type Launch struct {
	Grid, Block    Dim3 // in blocks, and in threads
	DynamicLDSSize uint32
	// Values is the start of the argument segment, with the caller's arguments at their offsets.
	Values []byte
}

// A dispatch is a launch whose arguments and packet are in device memory.
type dispatch struct {
	*Kernel
	Launch
	alu                             emu.ALU
	argumentsAddress, packetAddress uint64
}

// Run runs the kernel to its end, one block after another.
func (k *Kernel) Run(launch Launch) error {
	memory := k.module.memory
	d := dispatch{Kernel: k, Launch: launch, alu: cdna3.NewALU(storage{memory})}
	if err := d.check(); err != nil {
		return fmt.Errorf("kernel %s: %w", k.Name, err)
	}
	d.argumentsAddress = memory.place(d.argumentSegment(), false)
	packet, err := binary.Append(nil, binary.LittleEndian, d.packet())
	if err != nil {
		return err
	}
	d.packetAddress = memory.place(packet, false)
	for n := range launch.Grid.count() {
		if err := d.runBlock(launch.Grid.index(n)); err != nil {
			return fmt.Errorf("kernel %s, block %v: %w", k.Name, launch.Grid.index(n), err)
		}
	}
	return errors.Join(memory.Free(d.argumentsAddress), memory.Free(d.packetAddress))
}

func (d *dispatch) ldsSize() uint64 {
	return uint64(d.descriptor.StaticLDSSize) + uint64(d.DynamicLDSSize)
}

func (d *dispatch) check() error {
	for axis, blocks := range d.Grid {
		if threads := uint64(blocks) * uint64(d.Block[axis]); threads == 0 || threads > math.MaxUint32 {
			return fmt.Errorf("a grid of %v blocks of %v threads is not valid", d.Grid, d.Block)
		}
	}
	switch {
	case d.Block.count() > d.MaxBlockSize:
		return fmt.Errorf("a block of %v threads is over the kernel's limit of %d", d.Block, d.MaxBlockSize)
	case d.ldsSize() > maxLDSSize:
		return fmt.Errorf("%d bytes of LDS are over the limit of %d", d.ldsSize(), maxLDSSize)
	case uint64(len(d.Values)) < d.ExplicitSize():
		return fmt.Errorf("its arguments take %d bytes, and %d were given", d.ExplicitSize(), len(d.Values))
	case field(d.descriptor.Resources1, 12, 4) != 0 || field(d.descriptor.Resources1, 18, 2) != keepDenormals:
		return errors.New("it changes the rounding mode or flushes double denormals, which is not simulated")
	}
	return nil
}

// ExplicitSize returns where the caller's last argument ends.
func (k *Kernel) ExplicitSize() uint64 {
	var size uint64
	for _, argument := range k.Arguments {
		if !argument.Hidden() {
			size = max(size, argument.Offset+argument.Size)
		}
	}
	return size
}

// argumentSegment adds the hidden arguments, from which code object 5 and later read the launch's
// sizes. The others stay null, so a kernel that uses printf or the heap makes a wild access.
func (d *dispatch) argumentSegment() []byte {
	hidden := map[string]uint32{"hidden_grid_dims": 3, "hidden_dynamic_lds_size": d.DynamicLDSSize}
	for axis, name := range []string{"x", "y", "z"} {
		hidden["hidden_block_count_"+name] = d.Grid[axis]
		hidden["hidden_group_size_"+name] = d.Block[axis]
	}
	// Clang loads arguments in pieces of up to 64 bytes, which may reach past the last one.
	segment := make([]byte, d.ArgumentsSize+64)
	copy(segment, d.Values[:d.ExplicitSize()])
	for _, argument := range d.Arguments {
		if value, known := hidden[argument.Kind]; known {
			copy(segment[argument.Offset:][:argument.Size], binary.LittleEndian.AppendUint32(nil, value))
		}
	}
	return segment
}

// packet returns the dispatch packet, from which code object 4 reads the launch's sizes.
func (d *dispatch) packet() kernels.HsaKernelDispatchPacket {
	return kernels.HsaKernelDispatchPacket{
		Setup:              3, // the number of dimensions
		WorkgroupSizeX:     uint16(d.Block[0]),
		WorkgroupSizeY:     uint16(d.Block[1]),
		WorkgroupSizeZ:     uint16(d.Block[2]),
		GridSizeX:          d.Grid[0] * d.Block[0],
		GridSizeY:          d.Grid[1] * d.Block[1],
		GridSizeZ:          d.Grid[2] * d.Block[2],
		PrivateSegmentSize: d.descriptor.ScratchSize,
		GroupSegmentSize:   uint32(d.ldsSize()),
		KernelObject:       d.descriptorAddress,
		KernargAddress:     d.argumentsAddress,
	}
}

// runBlock runs each wavefront in turn until it waits, and opens a barrier once all that have not ended are there.
func (d *dispatch) runBlock(block Dim3) error {
	lds := undefined(d.ldsSize())
	d.alu.SetLDS(lds)
	var running []*wavefront
	for first := uint64(0); first < d.Block.count(); first += lanes {
		w := d.startWavefront(block, first)
		w.memory, w.lds = d.module.memory, lds
		running = append(running, w)
	}
	for len(running) > 0 {
		isOpen := !slices.ContainsFunc(running, func(w *wavefront) bool { return !w.AtBarrier })
		for _, w := range running {
			for w.AtBarrier, w.sleeps = w.AtBarrier && !isOpen, false; !w.AtBarrier && !w.Completed && !w.sleeps; {
				address := w.PC()
				in, err := d.module.instructionAt(address)
				if err == nil {
					err = w.step(d.alu, in)
				}
				if err != nil {
					return fmt.Errorf("at %#x in the code object: %w", address-d.module.base, err)
				}
			}
		}
		running = slices.DeleteFunc(running, func(w *wavefront) bool { return w.Completed })
	}
	return nil
}

// startWavefront sets the registers as "Initial Kernel Execution State" in AMDGPUUsage describes.
func (d *dispatch) startWavefront(block Dim3, firstThread uint64) *wavefront {
	w := newWavefront()
	w.flushesDenormals = field(d.descriptor.Resources1, 16, 2) != keepDenormals
	w.SetPC(d.descriptorAddress + uint64(d.descriptor.EntryOffset))

	// Each bit of the properties asks for some user registers. Those of scratch memory and the queue are null.
	pointer := func(address uint64) []byte { return binary.LittleEndian.AppendUint64(nil, address) }
	var user []byte
	for bit, value := range [][]byte{
		make([]byte, 16),            // the private segment buffer
		pointer(d.packetAddress),    // the dispatch packet
		pointer(0),                  // the queue
		pointer(d.argumentsAddress), // the argument segment
		pointer(0),                  // the dispatch ID
		pointer(0),                  // flat scratch
		binary.LittleEndian.AppendUint32(nil, d.descriptor.ScratchSize),
	} {
		if d.descriptor.Properties>>bit&1 != 0 {
			user = append(user, value...)
		}
	}
	copy(w.SRegFile, user)

	next := field(d.descriptor.Resources2, 1, 5)
	for axis, index := range block {
		if field(d.descriptor.Resources2, 7+axis, 1) != 0 {
			binary.LittleEndian.PutUint32(w.SRegFile[4*next:], index)
			next++
		}
	}

	// Register v0 packs the thread's index, in ten bits for each axis that the kernel asks for.
	axes := 1 + field(d.descriptor.Resources2, 11, 2)
	for lane := range min(lanes, d.Block.count()-firstThread) {
		thread := d.Block.index(firstThread + lane)
		packed := field(thread[0]|thread[1]<<10|thread[2]<<20, 0, int(10*axes))
		binary.LittleEndian.PutUint32(w.VRegFile[lane*laneBytes:], packed)
		w.SetEXEC(w.EXEC() | 1<<lane)
	}
	return w
}

// keepDenormals is FLOAT_DENORM_MODE_FLUSH_NONE.
const keepDenormals = 3

// field returns some bits of a word.
func field(word uint32, lowest, width int) uint32 { return word >> lowest & (1<<width - 1) }
