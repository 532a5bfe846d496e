// Package emulator finds and starts rocjitsu, AMD's GPU emulator.
//
// rocjitsu is a preloaded library that imitates /dev/kfd, so the real HIP runtime runs on it. A
// JSON configuration describes the GPU. Find reads the machine only through host. Run, which
// starts a program, uses the machine directly.
package emulator

import (
	"path"

	"rules_rocm/internal/facts/host"
	"rules_rocm/internal/facts/install"
)

const (
	libraryName = "librocjitsu.so"
	configDir   = "share/rocjitsu/configs"
)

// An Emulator is what an install has of rocjitsu, which may be nothing.
type Emulator struct {
	// Library is the path of librocjitsu.so, or "".
	Library string
	// Configs holds the best configuration for each processor, from old processors to new.
	Configs []Config
	// Skipped lists the configurations that cannot be used.
	Skipped []Skipped
	// Missing lists where the library, or else the configurations, were looked for in vain.
	// It is empty if Usable is true.
	Missing []string
	// HowToAdd says which package has the emulator, in words that can follow "fix:".
	HowToAdd string
}

// A Config is a file that makes the emulator imitate one GPU.
type Config struct {
	Processor string
	Path      string
}

// Skipped is a configuration and why it cannot be used, such as "it describes 2 GPUs".
type Skipped struct{ Path, Reason string }

// Find looks for the emulator in an install.
func Find(h *host.Host, in *install.Install) Emulator {
	e := Emulator{HowToAdd: in.HowToAdd(install.Purpose{}, install.EmulatorPart)}
	if e.Library, e.Missing = findLibrary(h, in); e.Library == "" {
		return e
	}
	var files []string
	for _, prefix := range in.Prefixes {
		dir := path.Join(prefix, configDir)
		e.Missing = append(e.Missing, path.Join(dir, "*.json"))
		for _, name := range h.List(dir, "") {
			if path.Ext(name) == ".json" {
				files = append(files, path.Join(dir, name))
			}
		}
	}
	if e.Configs, e.Skipped = readConfigs(h, files); e.Usable() {
		e.Missing = nil
	}
	return e
}

func findLibrary(h *host.Host, in *install.Install) (library string, missing []string) {
	dirs := in.LibDirs()
	if len(dirs) == 0 {
		dirs = []string{path.Join(in.Root(), "lib")}
	}
	for _, dir := range dirs {
		plain := path.Join(dir, libraryName)
		if h.IsFile(plain) {
			return plain, nil
		}
		// A run-time package may have only the name with a version.
		for _, versioned := range h.Newest(dir, libraryName+".") {
			if h.IsFile(versioned) {
				return versioned, nil
			}
		}
		missing = append(missing, plain)
	}
	return "", missing
}

// Usable reports whether the emulator can imitate any GPU.
func (e Emulator) Usable() bool { return e.Library != "" && len(e.Configs) > 0 }
