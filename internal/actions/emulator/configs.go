package emulator

import (
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"path"
	"slices"
	"strings"

	"rules_rocm/internal/facts/host"
	"rules_rocm/internal/tables/gfx"
)

// readConfigs returns the best of some files for each processor. The files' names change between
// releases, so only their content tells the processor.
func readConfigs(h *host.Host, files []string) (configs []Config, skipped []Skipped) {
	best := make(map[string]Config)
	for _, file := range files {
		text, err := h.ReadText(file)
		var processor string
		if err == nil {
			processor, err = parseConfig(text)
		}
		if err != nil {
			skipped = append(skipped, Skipped{file, err.Error()})
		} else if rival, found := best[processor]; !found || forDriverMode(file) && !forDriverMode(rival.Path) {
			best[processor] = Config{processor, file}
		}
	}
	return slices.SortedFunc(maps.Values(best), func(a, b Config) int { return gfx.Compare(a.Processor, b.Processor) }), skipped
}

// forDriverMode reports whether AMD means a configuration for standing in for the kernel driver.
func forDriverMode(file string) bool { return strings.Contains(path.Base(file), "_kmd") }

// parseConfig returns the processor of a configuration that imitates a single GPU. The fields are
// those of rocjitsu's schemas/simulation_config.fbs.
func parseConfig(text string) (processor string, err error) {
	var config struct {
		Guest struct {
			Enabled bool `json:"enabled"`
		} `json:"dbt_guest"`
		VM struct {
			GPU struct {
				Count  uint32 `json:"num_gpus"`
				Device struct {
					Version uint64 `json:"gfx_target_version"`
				} `json:"device"`
			} `json:"gpu"`
		} `json:"vm"`
	}
	if err := json.Unmarshal([]byte(text), &config); err != nil {
		return "", fmt.Errorf("its JSON cannot be read: %w", err)
	}
	version := config.VM.GPU.Device.Version
	major, minor, step := version/10000, version/100%100, version%100
	switch {
	case config.Guest.Enabled:
		return "", errors.New("it translates code for another GPU")
	case config.VM.GPU.Count > 1:
		return "", fmt.Errorf("it describes %d GPUs", config.VM.GPU.Count)
	case major == 0 || minor > 15 || step > 15:
		return "", errors.New("it names no processor in vm.gpu.device.gfx_target_version")
	}
	return gfx.Name(major, minor, step), nil
}
