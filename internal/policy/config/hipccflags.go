package config

import (
	"slices"

	"rules_rocm/internal/format/words"
	"rules_rocm/internal/tables/envvar"
	"rules_rocm/internal/tables/finding"
)

// HIPCCFlags holds the values that hipcc's variables, such as HIPCC_COMPILE_FLAGS_APPEND, had when configuring.
type HIPCCFlags struct {
	CompileAppend, LinkAppend []string
	Verbose                   bool
}

func (r *resolver) readHIPCCFlags() {
	split := func(names ...envvar.Name) []string {
		named := r.flagOrVariable(UserValue{}, names...)
		flags, err := words.Split(named.Value)
		if err != nil {
			r.Findings.Error(finding.BadVariable, "in "+named.By.String()+", "+err.Error(), "quote its flags as for a shell")
		}
		return flags
	}
	verbose := r.h.Getenv(envvar.HIPCCVerbose)
	r.HIPCCFlags = HIPCCFlags{
		CompileAppend: split(envvar.CompileAppend),
		LinkAppend:    split(envvar.LinkAppend, envvar.LinkAppendTypo),
		Verbose:       r.h.Getenv(envvar.Verbose) == "1" || verbose != "" && verbose != "0",
	}
	if platform := r.h.Getenv(envvar.HIPPlatform); !slices.Contains([]string{"", "amd", "hcc", "rocclr"}, platform) {
		r.Findings.Warn(finding.BadVariable, "HIP_PLATFORM is "+platform+", but these rules build only for AMD GPUs", "unset HIP_PLATFORM")
	}
}
