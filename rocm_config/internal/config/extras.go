package config

import (
	"slices"

	"rules_rocm/rocm_config/internal/envvar"
	"rules_rocm/rocm_config/internal/finding"
	"rules_rocm/rocm_config/internal/words"
)

// Extras are hipcc's variables, as they were when configuring.
type Extras struct {
	CompileAppend, LinkAppend []string
	Verbose                   bool
}

func (r *resolver) readExtras() {
	split := func(names ...envvar.Name) []string {
		named := r.named(Named{}, names...)
		flags, err := words.Split(named.Value)
		if err != nil {
			r.Findings.Error(finding.BadVariable, "in "+named.By.String()+", "+err.Error(), "quote its flags as for a shell")
		}
		return flags
	}
	verbose := r.h.Getenv(envvar.HIPCCVerbose)
	r.Extras = Extras{
		CompileAppend: split(envvar.CompileAppend),
		LinkAppend:    split(envvar.LinkAppend, envvar.LinkAppendTypo),
		Verbose:       r.h.Getenv(envvar.Verbose) == "1" || verbose != "" && verbose != "0",
	}
	if platform := r.h.Getenv(envvar.HIPPlatform); !slices.Contains([]string{"", "amd", "hcc", "rocclr"}, platform) {
		r.Findings.Warn(finding.BadVariable, "HIP_PLATFORM is "+platform+", but only AMD's platform is built for", "unset HIP_PLATFORM")
	}
}

// RefuseNamedDownloads fails on the variables with which TensorFlow's rules download a release by
// its name. Ignoring them would build against another ROCm than the one that was asked for.
func RefuseNamedDownloads(getenv func(envvar.Name) string, request Request) finding.List {
	var list finding.List
	const cure = "pin an archive with ROCM_DISTRO_URL and ROCM_DISTRO_HASH, or install ROCm and set ROCM_PATH; then unset "
	if request.OwnInstall || request.Toolkit != "" || request.ROCmPath.Value != "" {
		return nil
	}
	if system, release := getenv(envvar.DistroOS), getenv(envvar.DistroRelease); system != "" && release != "" {
		list.Error(finding.Unsupported, "OS="+system+" with ROCM_VERSION="+release+" asks for a download of AMD's packages, which is not supported", cure+"OS")
	}
	if name := getenv(envvar.DistroName); name != "" && getenv(envvar.ROCmPath) == "" && getenv(envvar.MultiplePaths) == "" {
		list.Error(finding.Unsupported, "ROCM_DISTRO_VERSION="+name+" asks for a download by name, which is not supported", cure+"ROCM_DISTRO_VERSION")
	}
	return list
}
