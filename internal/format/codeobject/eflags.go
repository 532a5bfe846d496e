package codeobject

import (
	"debug/elf"
	"fmt"
)

// abiV4 is the EI_ABIVERSION of code object version 4, from which each feature
// has two bits of e_flags: unsupported, any, off or on.
const abiV4 = 2

// flagsTarget derives a target from e_flags, for a code object whose metadata
// gives none: versions 2 and 3, and hand-written assembly.
//
// Before version 4 a clear bit means either off or unsupported, so only the
// features that are on can be named.
func flagsTarget(header elf.Header64) (string, error) {
	mach := uint8(header.Flags)
	target := processorName(mach)
	if target == "" {
		return "", fmt.Errorf("the code object's metadata names no target, and its processor number %#x is unknown", mach)
	}
	for _, feature := range []struct {
		name         string
		shift, oldOn uint32
	}{{"sramecc", 10, 0x200}, {"xnack", 8, 0x100}} {
		setting := header.Flags >> feature.shift & 3
		switch {
		case header.Ident[elf.EI_ABIVERSION] < abiV4:
			if header.Flags&feature.oldOn != 0 {
				target += ":" + feature.name + "+"
			}
		case setting == 2:
			target += ":" + feature.name + "-"
		case setting == 3:
			target += ":" + feature.name + "+"
		}
	}
	return target, nil
}

// processorName returns the name of an EF_AMDGPU_MACH value, or "". The list
// need not follow new GPUs: compilers that know them write the metadata's target.
func processorName(mach uint8) string {
	names := [256]string{
		0x20: "gfx600", 0x21: "gfx601", 0x22: "gfx700", 0x23: "gfx701", 0x24: "gfx702",
		0x25: "gfx703", 0x26: "gfx704", 0x28: "gfx801", 0x29: "gfx802", 0x2a: "gfx803",
		0x2b: "gfx810", 0x2c: "gfx900", 0x2d: "gfx902", 0x2e: "gfx904", 0x2f: "gfx906",
		0x30: "gfx908", 0x31: "gfx909", 0x32: "gfx90c", 0x33: "gfx1010", 0x34: "gfx1011",
		0x35: "gfx1012", 0x36: "gfx1030", 0x37: "gfx1031", 0x38: "gfx1032", 0x39: "gfx1033",
		0x3a: "gfx602", 0x3b: "gfx705", 0x3c: "gfx805", 0x3d: "gfx1035", 0x3e: "gfx1034",
		0x3f: "gfx90a", 0x40: "gfx940", 0x41: "gfx1100", 0x42: "gfx1013", 0x43: "gfx1150",
		0x44: "gfx1103", 0x45: "gfx1036", 0x46: "gfx1101", 0x47: "gfx1102", 0x48: "gfx1200",
		0x49: "gfx1250", 0x4a: "gfx1151", 0x4b: "gfx941", 0x4c: "gfx942", 0x4e: "gfx1201",
		0x4f: "gfx950", 0x51: "gfx9-generic", 0x52: "gfx10-1-generic", 0x53: "gfx10-3-generic", 0x54: "gfx11-generic",
		0x55: "gfx1152", 0x58: "gfx1153", 0x59: "gfx12-generic", 0x5f: "gfx9-4-generic",
		0x57: "gfx1154", 0x5d: "gfx1170", 0x5e: "gfx1171", 0x5c: "gfx1172", 0x5a: "gfx1251",
		0x50: "gfx1310", 0x62: "gfx11-7-generic", 0x5b: "gfx12-5-generic", 0x63: "gfx13-generic", 0xeb: "gfx1250-strict",
	}
	return names[mach]
}
