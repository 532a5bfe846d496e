package render

import (
	"slices"
	"strconv"
	"strings"

	"rules_rocm/rocm_config/internal/config"
	"rules_rocm/rocm_config/internal/install"
)

// legacyKeys are the components that find_rocm_config.py prints, and the release from which it does.
var legacyKeys = [...]struct {
	key, component string
	major, minor   int
}{
	{"hipfft", "hipfft", 4, 1},
	{"hipruntime", install.HIP, 0, 0},
	{"hipsolver", "hipsolver", 4, 5},
	{"hipsparse", "hipsparse", 0, 0},
	{"miopen", install.MIOpen, 0, 0},
	{"rocblas", install.RocBLAS, 0, 0},
	{"rocfft", "rocfft", 0, 0},
	{"rocrand", "rocrand", 0, 0},
	{"rocsolver", "rocsolver", 0, 0},
	{"roctracer", "roctracer", 0, 0},
}

// Legacy returns the lines of TensorFlow's find_rocm_config.py.
func Legacy(c *config.Config) string {
	lines := []string{"rocm_toolkit_path: " + c.Install.Root(), "rocm_version_number: " + strconv.Itoa(c.Release.Number)}
	for _, row := range legacyKeys {
		if !c.Release.Before(row.major, row.minor) {
			lines = append(lines, row.key+"_version_number: "+strconv.Itoa(c.Component(row.component).Number))
		}
	}
	slices.Sort(lines)
	return strings.Join(lines, "\n") + "\n"
}
