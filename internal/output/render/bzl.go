package render

import (
	"cmp"

	"rules_rocm/internal/facts/install"
	"rules_rocm/internal/format/starlark"
	"rules_rocm/internal/policy/config"
	"rules_rocm/internal/policy/placement"
)

// Bzl returns the output of "show --format=bzl".
func Bzl(c *config.Config) string {
	return starlark.File("Written by rocm_config.", Constants(c, placement.Placement{})...)
}

// Constants returns the configuration as Starlark constants. Its paths are those that actions use.
func Constants(c *config.Config, place placement.Placement) []starlark.Field {
	d := NewDocument(c)
	where := func(p string) starlark.Value { return starlark.String(place.ActionPath(p)) }
	component := func(part Component) starlark.Value {
		return starlark.Struct(
			starlark.Set("usable", starlark.Bool(part.Usable)),
			starlark.Set("version", starlark.String(part.Version)),
			starlark.Set("number", starlark.Int(part.Number)),
			starlark.Set("header", where(part.Header)),
			starlark.Set("library", where(part.Library)),
			starlark.Set("soname", starlark.String(part.Soname)),
		)
	}
	return []starlark.Field{
		starlark.Set("TF_ROCM_TOOLKIT_PATH", where(cmp.Or(d.Install, new(Install)).Root)),
		starlark.Set("TF_ROCM_VERSION", starlark.Int(c.Release.Number)),
		starlark.Set("TF_MIOPEN_VERSION", starlark.Int(c.Component(install.MIOpen).Number)),
		starlark.Set("TF_HIPRUNTIME_VERSION", starlark.Int(c.Component(install.HIP).Number)),
		starlark.Set("TF_HIPBLASLT", starlark.Bool(c.Component(install.HipBLASLt).Usable())),
		starlark.Set("ROCM_BITCODE_PATH", where(cmp.Or(d.Bitcode, new(Bitcode)).Dir)),
		starlark.Set("ROCM_CLANG_PATH", where(cmp.Or(d.Compiler, new(Compiler)).Path)),
		starlark.Set("ROCM_GPU_ARCHITECTURES", starlark.Strings(d.Targets)),
		starlark.Set("ROCM_COMPONENTS", starlark.Dict(d.Components, component)),
	}
}
