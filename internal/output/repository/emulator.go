package repository

import (
	"path"
	"strings"

	"rules_rocm/internal/actions/emulator"
	"rules_rocm/internal/tables/finding"
	"rules_rocm/internal/tables/gfx"
)

// emulation tells the HIP rules how to run tests on AMD's emulator. Each file is a name in //hip, or an absolute path
// on an executor.
type emulation struct {
	library string
	// configs maps each processor that the emulator supports to its configuration file, and runs maps it to the targets
	// whose code it can run.
	configs map[string]string
	runs    map[string][]string
	// looked lists the paths that were searched, and fix says how to install the emulator.
	looked, fix string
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
	e := emulation{configs: map[string]string{}, runs: map[string][]string{}, fix: found.HowToAdd}
	if found.Usable() {
		e.library = b.linkInHIPPackage("emulator_files/library.so", found.Library)
		for _, config := range found.Configs {
			e.configs[config.Processor] = b.linkInHIPPackage(path.Join("emulator_files", config.Processor+".json"), config.Path)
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

// linkInHIPPackage links to a file from //hip and returns the link's name. Where no link is possible, it returns the
// file's path.
func (b *builder) linkInHIPPackage(name, file string) string {
	if !b.place.CanLink() || !validForBazel(file) {
		return file
	}
	b.links["hip/"+name] = file
	return name
}
