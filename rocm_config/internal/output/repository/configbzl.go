package repository

import (
	"maps"
	"slices"

	"rules_rocm/rocm_config/internal/format/starlark"
	"rules_rocm/rocm_config/internal/output/render"
	"rules_rocm/rocm_config/internal/policy/config"
	"rules_rocm/rocm_config/internal/policy/placement"
	"rules_rocm/rocm_config/internal/tables/gfx"
)

func text(name, value string) starlark.Field { return starlark.Set(name, starlark.String(value)) }

func list(name string, values []string) starlark.Field {
	return starlark.Set(name, starlark.Strings(values))
}

func truth(name string, value bool) starlark.Field { return starlark.Set(name, starlark.Bool(value)) }

// bzl returns config.bzl.
func (v values) bzl(c *config.Config, place placement.Placement) string {
	if len(v.launchers) > 0 { // ROCM_CLANG_PATH is for genrules, which need the launcher.
		withLauncher, clang := *c, *c.Clang
		clang.Path, withLauncher.Clang, c = place.ExecPath(v.launchers[0]), &clang, &withLauncher
	}
	return starlark.File("Written by rocm_config.", append(render.Constants(c, place),
		starlark.Set("ROCM", starlark.Struct(
			truth("enabled", v.enabled),
			truth("hipblaslt", v.hipBLASLt),
			list("defines", v.defines),
			list("includes", v.includes),
			list("header_deps", v.headerDeps),
			list("rpaths", v.rpaths),
			list("hermetic_rpaths", v.hermeticRpaths),
			starlark.Set("openmp", v.openMP.bzl()),
			list("umbrella", v.umbrella),
			list("unwanted_kernels", v.unwantedKernels),
			list("bundler", v.bundler),
			list("rocminfo", v.rocminfo),
			list("toolkit", v.toolkit),
			list("launchers", v.launchers),
			starlark.Set("groups", starlark.Dict(v.groups, lazyGroup.bzl)),
			text("clang_version", v.resourceName),
		)),
		starlark.Set("LIBRARIES", starlark.Dict(v.libraries, library.bzl)),
		starlark.Set("CROSSTOOL", v.crosstool.bzl()),
		starlark.Set("HIP", v.hip.bzl()),
	)...)
}

func (l library) bzl() starlark.Value {
	return starlark.Struct(
		text("missing", l.missing),
		list("linkopts", l.linkopts),
		text("imported", l.imported),
		list("link_inputs", l.linkInputs),
		text("group", l.group),
		list("data", l.files),
		list("data_dirs", l.dirs),
		starlark.Set("special_data", starlark.Dict(l.special, func(file specialFile) starlark.Value {
			return starlark.Struct(text("name", file.name), text("processor", file.processor))
		})),
		list("defines", l.defines),
		list("deps", l.deps),
		list("includes", l.includes),
	)
}

func (t crosstool) bzl() starlark.Value {
	return starlark.Struct(
		text("compiler", t.compiler),
		text("triple", t.triple),
		text("sysroot", t.sysroot),
		text("binutils", t.binutils),
		list("includes", t.includes),
		list("compile_flags", t.compileFlags),
		list("cxx_flags", t.cxxFlags),
		list("link_flags", t.linkFlags),
		list("hip_flags", t.hipFlags),
		list("rpaths", t.rpaths),
		truth("start_end_lib", t.startEndLib),
	)
}

func (h hipValues) bzl() starlark.Value {
	processors := map[string]bool{gfx.SPIRV: true}
	for _, p := range gfx.Processors() {
		processors[p.Name] = true
	}
	for _, t := range h.spellings["all"] {
		processors[t.Processor] = true
	}
	return starlark.Struct(
		truth("splits", h.splits),
		list("never_split", []string{gfx.SPIRV}),
		truth("has_gpu", h.hasGPU),
		truth("is_local", h.isLocal),
		starlark.Set("emulator", starlark.Struct(
			text("library", h.emulation.library),
			starlark.Set("configs", starlark.Dict(h.emulation.configs, starlark.String)),
			starlark.Set("runs", starlark.Dict(h.emulation.runs, starlark.Strings)),
			text("looked", h.emulation.looked),
			text("cure", h.emulation.cure),
		)),
		list("processors", slices.SortedFunc(maps.Keys(processors), gfx.Compare)),
		starlark.Set("spellings", starlark.Dict(h.spellings, func(targets []gfx.Target) starlark.Value {
			return starlark.Strings(gfx.Strings(targets))
		})),
	)
}
