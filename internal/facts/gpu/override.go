package gpu

import (
	"strconv"
	"strings"

	"rules_rocm/internal/tables/envvar"
	"rules_rocm/internal/tables/gfx"
)

// oldestMajor is the major version of gfx600, the oldest processor that LLVM supports.
const oldestMajor = 6

// OverrideFor returns the name of the variable that overrides the processor of one node.
func OverrideFor(node int) envvar.Name { return envvar.Override + envvar.Name("_"+strconv.Itoa(node)) }

// ParseOverride returns the processor that a value of HSA_OVERRIDE_GFX_VERSION names. The value is
// "major.minor.step" in decimal. The last two numbers must be below 16, since each is one hexadecimal digit
// of the name.
func ParseOverride(value string) (string, bool) {
	parts := strings.SplitN(value, ".", 3)
	if len(parts) != 3 {
		return "", false
	}
	var numbers [3]uint64
	for i, bits := range []int{6, 4, 4} {
		var err error
		if numbers[i], err = strconv.ParseUint(strings.TrimLeft(parts[i], " "), 10, bits); err != nil {
			return "", false
		}
	}
	return gfx.Name(numbers[0], numbers[1], numbers[2]), numbers[0] >= oldestMajor
}
