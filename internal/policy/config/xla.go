package config

import (
	"path"

	"rules_rocm/internal/facts/host"
	"rules_rocm/internal/tables/envvar"
	"rules_rocm/internal/tables/finding"
)

// AdviseXLA adds a finding if XLA will not find the device libraries. At run time it looks only in amdgcn/bitcode under
// TF_ROCM_TOOLKIT_PATH.
func (c *Config) AdviseXLA(h *host.Host) {
	if c.Install == nil || c.Bitcode == nil || c.Compat.XLAEmbedsBitcode {
		return
	}
	expected := path.Join(c.Install.Root(), "amdgcn/bitcode")
	if h.Same(expected, c.Bitcode.Dir) {
		return
	}
	severity := finding.Note
	if c.Compat.WarnOfBitcodeForXLA {
		severity = finding.Warning
	}
	fix := "run programs that use XLA with " + string(envvar.HIPDeviceLibPath) + "=" + c.Bitcode.Dir
	if c.Compat.XLAIgnoresDeviceLibPath {
		fix = "run programs that use XLA with " + string(envvar.ROCmPath) + " set to rocm/rocm_dist in this repository"
	}
	c.Findings.Add(severity, finding.BitcodeForXLA, "at run time XLA looks for the bitcode in "+expected+", where it is not", fix)
}
