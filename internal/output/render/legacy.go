package render

import (
	"slices"
	"strconv"
	"strings"

	"rules_rocm/internal/policy/config"
)

// Legacy returns the lines that TensorFlow's find_rocm_config.py prints.
func Legacy(c *config.Config) string {
	lines := []string{"rocm_toolkit_path: " + c.Install.Root(), "rocm_version_number: " + strconv.Itoa(c.Release.Number)}
	for _, part := range c.Components {
		if key, since := part.Legacy.Key, part.Legacy.Since; key != "" && !c.Release.Before(since.Major, since.Minor) {
			lines = append(lines, key+"_version_number: "+strconv.Itoa(part.Number))
		}
	}
	slices.Sort(lines)
	return strings.Join(lines, "\n") + "\n"
}
