package repository

import (
	"path"
	"strings"

	"rules_rocm/rocm_config/internal/actions/emulator"
	"rules_rocm/rocm_config/internal/tables/finding"
	"rules_rocm/rocm_config/internal/tables/gfx"
)

// emulation is what tests need to run on AMD's emulator. A file is a name in //hip, or an absolute
// path on an executor.
type emulation struct {
	library string
	// configs maps each processor that can be imitated to its file, and runs to the targets whose code it takes.
	configs map[string]string
	runs    map[string][]string
	// looked says where the emulator, or its configurations, were looked for, and cure how to get one.
	looked, cure string
}

func (b *builder) emulation() emulation {
	found := emulator.Find(b.h.Lenient(), b.Install)
	var looked []string
	for _, p := range found.Missing {
		looked = append(looked, "looked for "+b.place.ActionPath(p))
	}
	for _, skipped := range found.Skipped {
		looked = append(looked, "passed over "+b.place.ActionPath(skipped.Path)+": "+skipped.Reason)
	}
	e := emulation{configs: map[string]string{}, runs: map[string][]string{}, cure: found.HowToAdd}
	if found.Usable() {
		e.library = b.offer("emulator_files/library.so", found.Library)
		for _, config := range found.Configs {
			e.configs[config.Processor] = b.offer(path.Join("emulator_files", config.Processor+".json"), config.Path)
			looked = append(looked, "found "+b.place.ActionPath(config.Path)+", for "+config.Processor)
			for _, p := range gfx.Processors() {
				if (gfx.Target{Processor: p.Name}).RunsOn(gfx.Target{Processor: config.Processor}) {
					e.runs[config.Processor] = append(e.runs[config.Processor], p.Name)
				}
			}
		}
	}
	e.looked = strings.Join(finding.Labelled("   ", looked), "\n")
	return e
}

// offer returns the name of a link to a file, or its path where the repository cannot link.
func (b *builder) offer(name, file string) string {
	if !b.place.CanLink() || !carriable(file) {
		return file
	}
	b.links["hip/"+name] = file
	return name
}
