package repository

import (
	"maps"
	"slices"

	"rules_rocm/internal/format/starlark"
	"rules_rocm/internal/output/render"
	"rules_rocm/internal/policy/config"
	"rules_rocm/internal/policy/placement"
	"rules_rocm/internal/tables/gfx"
)

func stringField(name, value string) starlark.Field {
	return starlark.Set(name, starlark.String(value))
}

func listField(name string, values []string) starlark.Field {
	return starlark.Set(name, starlark.Strings(values))
}

func boolField(name string, value bool) starlark.Field {
	return starlark.Set(name, starlark.Bool(value))
}

// bzl returns config.bzl.
func (v configValues) bzl(c *config.Config, place placement.Placement) string {
	if len(v.launchers) > 0 { // ROCM_CLANG_PATH is for genrules, which need the launcher.
		withLauncher, clang := *c, *c.Clang
		clang.Path, withLauncher.Clang, c = place.ExecPath(v.launchers[0]), &clang, &withLauncher
	}
	return starlark.File("Written by rocm_config.", append(render.Constants(c, place),
		starlark.Set("ROCM", starlark.Struct(
			boolField("enabled", v.enabled),
			boolField("hipblaslt", v.hipBLASLt),
			listField("defines", v.defines),
			listField("includes", v.includes),
			listField("header_deps", v.headerDeps),
			listField("rpaths", v.rpaths),
			listField("hermetic_rpaths", v.hermeticRpaths),
			starlark.Set("openmp", v.openMP.bzl()),
			listField("umbrella", v.umbrella),
			listField("unwanted_kernels", v.unwantedKernels),
			listField("bundler", v.bundler),
			listField("rocminfo", v.rocminfo),
			listField("compiler_files", v.compilerFiles),
			listField("toolkit", v.toolkit),
			listField("launchers", v.launchers),
			starlark.Set("groups", starlark.Dict(v.groups, lazyGroup.bzl)),
			stringField("clang_version", v.resourceName),
		)),
		starlark.Set("LIBRARIES", starlark.Dict(v.libraries, library.bzl)),
		starlark.Set("CROSSTOOL", v.crosstool.bzl()),
		starlark.Set("HIP", v.hip.bzl()),
	)...)
}

func (l library) bzl() starlark.Value {
	return starlark.Struct(
		stringField("missing", l.errorFile),
		listField("linkopts", l.linkopts),
		stringField("imported", l.imported),
		boolField("follows_targets", l.followsTargets),
		stringField("archive", l.archive),
		listField("link_inputs", l.linkInputs),
		stringField("group", l.group),
		listField("locked_targets", l.lockedTargets),
		stringField("lock_command", l.lockCommand),
		listField("data", l.files),
		listField("data_dirs", l.dirs),
		starlark.Set("special_data", starlark.Dict(l.special, func(file specialFile) starlark.Value {
			return starlark.Struct(stringField("name", file.name), stringField("processor", file.processor))
		})),
		listField("defines", l.defines),
		listField("deps", l.deps),
		listField("includes", l.includes),
	)
}

func (t crosstoolValues) bzl() starlark.Value {
	return starlark.Struct(
		stringField("compiler", t.compiler),
		stringField("triple", t.triple),
		stringField("sysroot", t.sysroot),
		stringField("binutils", t.binutils),
		listField("includes", t.includes),
		listField("compile_flags", t.compileFlags),
		listField("cxx_flags", t.cxxFlags),
		listField("link_flags", t.linkFlags),
		listField("hip_flags", t.hipFlags),
		listField("rpaths", t.rpaths),
		boolField("start_end_lib", t.startEndLib),
	)
}

// Processors returns the names that get a condition: the known processors, and those of some targets.
func Processors(more []gfx.Target) []string {
	processors := map[string]bool{gfx.SPIRV: true}
	for _, p := range gfx.Processors() {
		processors[p.Name] = true
	}
	for _, t := range more {
		processors[t.Processor] = true
	}
	return slices.SortedFunc(maps.Keys(processors), gfx.Compare)
}

func (h hipValues) bzl() starlark.Value {
	return starlark.Struct(
		boolField("supports_split_compile", h.supportsSplitCompile),
		listField("never_split", []string{gfx.SPIRV}),
		boolField("has_gpu", h.hasGPU),
		starlark.Set("major", starlark.Int(h.major)),
		listField("gpus", gfx.Strings(h.forTests.GPUs)),
		starlark.Set("variables", starlark.Dict(h.forTests.Variables, starlark.String)),
		boolField("is_local", h.isLocal),
		starlark.Set("emulator", starlark.Struct(
			stringField("library", h.emulation.library),
			starlark.Set("configs", starlark.Dict(h.emulation.configs, starlark.String)),
			starlark.Set("runs", starlark.Dict(h.emulation.runs, starlark.Strings)),
			stringField("looked", h.emulation.looked),
			stringField("fix", h.emulation.fix),
		)),
		listField("processors", Processors(h.targetExpansions["all"])),
		starlark.Set("spellings", starlark.Dict(h.targetExpansions, func(targets []gfx.Target) starlark.Value {
			return starlark.Strings(gfx.Strings(targets))
		})),
	)
}
