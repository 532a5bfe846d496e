package kernels

import (
	"slices"
	"strings"

	"rules_rocm/internal/format/codeobject"
)

// A Resource is what can keep a SIMD from holding more waves.
type Resource string

// The resources. Nothing means that the SIMD holds its maximum of waves.
const (
	NoLimit   Resource = ""
	VGPRs     Resource = "vgprs"
	SGPRs     Resource = "sgprs"
	LDS       Resource = "lds"
	BlockSize Resource = "block_size"
)

// Occupancy is how many of a kernel's waves one SIMD holds at once.
type Occupancy struct {
	Waves     int      `json:"waves"`
	MaxWaves  int      `json:"max_waves"`
	LimitedBy Resource `json:"limited_by"`
}

// limits holds the hardware limits of some processors, as LLVM's AMDGPUBaseInfo has them.
// TestOccupancyMatchesClang in tools/e2e compares each processor with clang.
type limits struct {
	processors []string
	// waves is the maximum number of waves on a SIMD.
	waves int
	// A SIMD has vgprs registers for waves of 64 lanes, and allocates them in granules of vgprGranule. Both
	// numbers are doubled for waves of 32 lanes.
	vgprs, vgprGranule int
	// sgprLimited is set if the waves of a SIMD share one file of SGPRs, as they do before gfx10.
	sgprLimited bool
	// The four SIMDs of a compute unit, or of a workgroup processor, share ldsKiB and the barriers.
	ldsKiB, barriers int
	// ldsGranule is the number of bytes to which the LDS of a block is rounded up.
	ldsGranule int
}

// A generic target is listed only if all its processors have the same limits.
var allLimits = []limits{
	{
		processors: []string{"gfx801", "gfx803", "gfx810", "gfx900", "gfx902", "gfx904", "gfx906", "gfx908", "gfx909", "gfx90c", "gfx9-generic"},
		waves:      10, vgprs: 256, vgprGranule: 4, sgprLimited: true, ldsKiB: 64, ldsGranule: 512, barriers: 16,
	},
	{
		processors: []string{"gfx90a", "gfx940", "gfx941", "gfx942"},
		waves:      8, vgprs: 512, vgprGranule: 8, sgprLimited: true, ldsKiB: 64, ldsGranule: 512, barriers: 16,
	},
	{
		processors: []string{"gfx950"},
		waves:      8, vgprs: 512, vgprGranule: 8, sgprLimited: true, ldsKiB: 160, ldsGranule: 1280, barriers: 16,
	},
	{
		processors: []string{"gfx1010", "gfx1011", "gfx1012", "gfx1013", "gfx10-1-generic"},
		waves:      20, vgprs: 512, vgprGranule: 4, ldsKiB: 128, ldsGranule: 512, barriers: 32,
	},
	{
		processors: []string{
			"gfx1030", "gfx1031", "gfx1032", "gfx1033", "gfx1034", "gfx1035", "gfx1036", "gfx10-3-generic",
			"gfx1102", "gfx1103", "gfx1150", "gfx1152", "gfx1153", "gfx1154", "gfx1170", "gfx1171", "gfx1172",
		},
		waves: 16, vgprs: 512, vgprGranule: 8, ldsKiB: 128, ldsGranule: 512, barriers: 32,
	},
	{
		processors: []string{"gfx1100", "gfx1101", "gfx1151", "gfx1200", "gfx1201"},
		waves:      16, vgprs: 768, vgprGranule: 12, ldsKiB: 128, ldsGranule: 512, barriers: 32,
	},
}

// ProcessorsByLimits returns the processors whose occupancy is known. Those of one list have the same limits.
func ProcessorsByLimits() [][]string {
	var lists [][]string
	for _, row := range allLimits {
		lists = append(lists, row.processors)
	}
	return lists
}

// If SGPRs are limited, a SIMD has sgprsPerSIMD of them. A wave gets them in granules of sgprGranule, plus
// one granule for the trap handler. Clang 19 uses a coarser table, and reports up to two waves more.
const (
	sgprsPerSIMD = 800
	sgprGranule  = 16
)

// occupancy returns a kernel's occupancy with blocks of blockSize threads, or nil if the processor's limits
// are not known.
func occupancy(target string, k codeobject.Kernel, blockSize int) *Occupancy {
	processor, _, _ := strings.Cut(target, ":")
	i := slices.IndexFunc(allLimits, func(l limits) bool { return slices.Contains(l.processors, processor) })
	if i < 0 || blockSize <= 0 || k.WavefrontSize != 32 && k.WavefrontSize != 64 {
		return nil
	}
	l := allLimits[i]
	result := &Occupancy{Waves: l.waves, MaxWaves: l.waves}
	limit := func(by Resource, waves int) {
		if waves = max(waves, 1); waves < result.Waves {
			result.Waves, result.LimitedBy = waves, by
		}
	}

	scale := 64 / k.WavefrontSize
	limit(VGPRs, l.vgprs/l.vgprGranule/divideUp(max(k.VGPRs, 1), l.vgprGranule*scale))
	if l.sgprLimited {
		limit(SGPRs, sgprsPerSIMD/sgprGranule/(divideUp(k.SGPRs, sgprGranule)+1))
	}

	simds, lds, barriers := 4, l.ldsKiB<<10, l.barriers
	if k.CUMode {
		simds, lds, barriers = simds/2, lds/2, barriers/2
	}
	wavesPerBlock := divideUp(blockSize, k.WavefrontSize)
	blocks := l.waves * simds / wavesPerBlock
	if wavesPerBlock > 1 { // a single wave needs no barrier
		blocks = min(blocks, barriers)
	}
	limit(BlockSize, divideUp(blocks*wavesPerBlock, simds))
	if k.LDS > 0 {
		allocated := divideUp(k.LDS, l.ldsGranule) * l.ldsGranule
		limit(LDS, divideUp(lds/allocated*wavesPerBlock, simds))
	}
	return result
}

func divideUp(a, b int) int { return (a + b - 1) / b }
