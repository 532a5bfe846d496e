package codeobject

import (
	"errors"
	"fmt"
	"io"
	"math"

	"github.com/vmihailenco/msgpack/v5"
	"github.com/vmihailenco/msgpack/v5/msgpcode"
)

// A Kernel is one entry of amdhsa.kernels in a code object's metadata. LLVM's AMDGPUUsage describes the
// fields.
type Kernel struct {
	// Symbol is its mangled name.
	Symbol string
	// VGPRs includes the AGPRs where they share a register file, and is the larger of the two counts elsewhere.
	VGPRs, AGPRs, SGPRs    int
	VGPRSpills, SGPRSpills int
	// LDS is the static LDS of a block, and Scratch the private memory of a lane, both in bytes.
	LDS, Scratch int
	// DynamicStack is set if a lane may need more than Scratch, as with recursion.
	DynamicStack bool
	// CodeSize is the bytes of its instructions, without those of functions that it calls. It is 0 if the symbols do not say.
	CodeSize      int
	WavefrontSize int
	MaxBlockSize  int
	// CUMode is set if the kernel was built with -mcumode, which keeps a block on one compute unit of a
	// workgroup processor.
	CUMode bool
}

// maxSymbol is far above the longest mangled names of templates, which have a few thousand bytes.
const maxSymbol = 1 << 20

// eachKernel decodes one kernel at a time, since a note can describe tens of thousands.
func eachKernel(metadata io.Reader, visit func(Kernel) error) error {
	d := decoder{Decoder: msgpack.NewDecoder(metadata)}
	var visitErr error
	err := d.eachKey(func(key string) error {
		if key != "amdhsa.kernels" {
			return d.skip()
		}
		count, err := d.DecodeArrayLen()
		for ; err == nil && count > 0; count-- {
			var k Kernel
			if k, err = d.kernel(); err == nil {
				visitErr = visit(k)
				err = visitErr
			}
		}
		return err
	})
	if visitErr != nil {
		return visitErr
	}
	return wrapRead("the kernels' metadata", err)
}

type decoder struct{ *msgpack.Decoder }

func (d decoder) kernel() (Kernel, error) {
	var k Kernel
	workgroupProcessor := 1
	numbers := map[string]*int{
		".vgpr_count": &k.VGPRs, ".agpr_count": &k.AGPRs, ".sgpr_count": &k.SGPRs,
		".vgpr_spill_count": &k.VGPRSpills, ".sgpr_spill_count": &k.SGPRSpills,
		".group_segment_fixed_size": &k.LDS, ".private_segment_fixed_size": &k.Scratch,
		".wavefront_size": &k.WavefrontSize, ".max_flat_workgroup_size": &k.MaxBlockSize,
		".workgroup_processor_mode": &workgroupProcessor,
	}
	err := d.eachKey(func(key string) (err error) {
		switch into := numbers[key]; {
		case into != nil:
			*into, err = d.number()
		case key == ".name":
			k.Symbol, err = d.text()
		case key == ".uses_dynamic_stack":
			k.DynamicStack, err = d.DecodeBool()
		default:
			err = d.skip()
		}
		return err
	})
	if err == nil && k.Symbol == "" {
		err = errors.New("a kernel has no name: the file is damaged")
	}
	k.CUMode = workgroupProcessor == 0
	return k, err
}

// eachKey reads a map. visit must read or skip each value.
func (d decoder) eachKey(visit func(key string) error) error {
	count, err := d.DecodeMapLen()
	for ; err == nil && count > 0; count-- {
		var key string
		if key, err = d.text(); err == nil {
			err = visit(key)
		}
	}
	return err
}

// number reads an unsigned integer. It also accepts a boolean, which some releases of LLVM write for 0 and 1.
func (d decoder) number() (int, error) {
	if code, err := d.PeekCode(); err == nil && (code == msgpcode.True || code == msgpcode.False) {
		return int(code - msgpcode.False), d.Skip()
	}
	n, err := d.DecodeUint64()
	if err == nil && n > math.MaxUint32 {
		err = fmt.Errorf("a count of %d is too large: the file is damaged", n)
	}
	return int(n), err
}

func (d decoder) text() (string, error) {
	length, err := d.DecodeBytesLen()
	if err != nil {
		return "", err
	}
	if length < 0 || length > maxSymbol {
		return "", fmt.Errorf("a name of %d bytes is too long: the file is damaged", length)
	}
	text := make([]byte, length)
	err = d.ReadFull(text)
	return string(text), err
}

// skip skips a value. The library's Skip recurses, so a deeply nested damaged file could overflow the stack.
func (d decoder) skip() error {
	for pending := 1; pending > 0; pending-- {
		code, err := d.PeekCode()
		var count int
		switch {
		case err != nil:
		case msgpcode.IsFixedMap(code) || code == msgpcode.Map16 || code == msgpcode.Map32:
			count, err = d.DecodeMapLen()
			count *= 2
		case msgpcode.IsFixedArray(code) || code == msgpcode.Array16 || code == msgpcode.Array32:
			count, err = d.DecodeArrayLen()
		default:
			err = d.Skip()
		}
		if err != nil {
			return err
		}
		pending += count
	}
	return nil
}
