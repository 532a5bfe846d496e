package compiler

import (
	"path"
	"slices"
	"strings"

	"rules_rocm/internal/facts/host"
	"rules_rocm/internal/format/version"
	"rules_rocm/internal/format/words"
	"rules_rocm/internal/tables/envvar"
)

// Device is what clang -### shows of a HIP compile.
type Device struct {
	Identity
	ResourceDir string
	// Bitcode lists the device libraries that clang would link.
	Bitcode []string
	// CodeObject is clang's default code object version. It is 0 if clang links no oclc_abi_version library.
	CodeObject int
	// Refusal is clang's error about missing device libraries, or "".
	Refusal string
	Tools   Tools
}

// Tools are the programs with which clang links and bundles the code of each GPU target.
type Tools struct {
	Linker  string `json:"linker"`
	Bundler string `json:"bundler"`
}

// Known reports whether clang showed how it joins the targets, so that each can be compiled separately.
func (t Tools) Known() bool { return t.Linker != "" && t.Bundler != "" }

// AskDevice runs clang -### on a HIP compile with these flags.
func AskDevice(h *host.Host, clang string, flags []string) (Device, error) {
	args := slices.Concat([]string{clang, "-###", "-v", "-no-canonical-prefixes", "-x", "hip", "-c", "/dev/null"}, flags)
	result, err := h.Run(host.Command{Args: args, Unset: Overriding()})
	if err != nil {
		return Device{}, err
	}
	d := ParseJobs(result.Stdout + result.Stderr)
	if d.Version == "" { // a wrapper script that does not pass -### on
		if d.Identity, err = probeVersion(h, clang); err != nil {
			return Device{}, err
		}
		if result, err := h.Run(host.Command{Args: []string{clang, "-print-resource-dir"}}); err == nil && path.IsAbs(result.Stdout) {
			d.ResourceDir = strings.TrimSpace(result.Stdout)
		}
	}
	return d, nil
}

// Overriding returns the variables that must be unset for clang, since they would make it use another install
// than the one that its flags name.
func Overriding() []envvar.Name {
	return []envvar.Name{envvar.ROCmPath, envvar.HIPPath, envvar.HIPDeviceLibPath}
}

// ParseJobs parses the output of clang -### -v.
func ParseJobs(text string) Device {
	d := Device{Identity: parseIdentity(text)}
	for line := range strings.Lines(text) {
		if _, complaint, ok := strings.Cut(line, "error: cannot find ROCm device library"); ok {
			d.Refusal = "cannot find ROCm device library"
			if _, number, ok := strings.Cut(complaint, "ABI version "); ok {
				d.CodeObject, d.Refusal = version.Major(number), ""
			}
		}
	}
	for _, job := range Jobs(text) {
		d.readJob(job)
	}
	return d
}

// Jobs returns the commands in the output of clang -###.
func Jobs(text string) [][]string {
	var jobs [][]string
	for line := range strings.Lines(text) {
		if job, err := words.Split(line); strings.HasPrefix(line, ` "`) && err == nil {
			jobs = append(jobs, job)
		}
	}
	return jobs
}

func (d *Device) readJob(job []string) {
	switch program := path.Base(job[0]); {
	case strings.HasPrefix(program, "lld"):
		d.Tools.Linker = job[0]
	case strings.HasPrefix(program, "clang-offload-bundler") && slices.Contains(job, "-input=/dev/null"):
		d.Tools.Bundler = job[0]
	case strings.HasPrefix(program, "clang-linker-wrapper") && slices.Contains(job, "--emit-fatbin-only"):
		// The new offload driver leaves both to this program, which starts those beside itself.
		d.Tools = Tools{Linker: path.Join(path.Dir(job[0]), "ld.lld"), Bundler: path.Join(path.Dir(job[0]), "clang-offload-bundler")}
	}
	for i := 1; i+1 < len(job); i++ {
		if dir, isJoined := strings.CutPrefix(job[i], "-I/"); isJoined {
			d.Includes = append(d.Includes, "/"+dir)
		}
		switch value := job[i+1]; job[i] {
		case "-resource-dir":
			d.ResourceDir = value
		case "-internal-isystem", "-internal-externc-isystem", "-idirafter", "-isystem", "-cxx-isystem", "-I":
			d.Includes = append(d.Includes, value)
		case "-mlink-builtin-bitcode", "-mlink-bitcode-file":
			d.Bitcode = append(d.Bitcode, value)
			if number, ok := strings.CutPrefix(path.Base(value), "oclc_abi_version_"); ok {
				d.CodeObject = version.Major(number) / 100
			}
		}
	}
}
