package main

import (
	"path"
	"slices"

	"rules_rocm/internal/actions/cuda"
	"rules_rocm/internal/facts/install"
	"rules_rocm/internal/facts/loader"
	"rules_rocm/internal/format/starlark"
	"rules_rocm/internal/output/repository"
	"rules_rocm/internal/policy/placement"
	"rules_rocm/internal/tables/clangopt"
	"rules_rocm/internal/tables/envvar"
	"rules_rocm/internal/tables/filetype"
	"rules_rocm/internal/tables/gfx"
)

// derivedFiles maps the paths of the files that are derived from Go's tables to their text.
func derivedFiles() map[string]string {
	files := map[string]string{"bzl/private/tables.bzl": tables()}
	for name, text := range repository.Off() {
		files["bzl/private/off/"+path.Base(name)] = text
	}
	return files
}

// watched lists what a repository rule must watch before rocm_config has run.
func watched() []starlark.Field {
	var all, portable []string
	// These describe the local machine, so they are not passed on to a remote executor.
	local := []envvar.Name{envvar.Path, envvar.CondaPrefix, envvar.VirtualEnv, "CPATH", "CPLUS_INCLUDE_PATH"}
	for _, v := range envvar.All() {
		if v.Reader == envvar.Configure || v.Reader == envvar.Rule {
			all = append(all, string(v.Name))
		}
		if v.Reader == envvar.Configure && !slices.Contains(local, v.Name) {
			portable = append(portable, string(v.Name))
		}
	}
	versionFiles := []string{".info/version", ".info/version-dev", "include/rocm-core/rocm_version.h", "include/rocm_version.h"}
	for _, c := range install.Components() {
		if c.Macros[0] != nil {
			versionFiles = append(versionFiles, "include/"+c.Headers[0])
		}
	}
	listed := []string{".", ".kpack", "include", "lib", "lib64"}
	for _, triplet := range slices.Sorted(slices.Values(loader.Triplets())) {
		listed = append(listed, "lib/"+triplet)
	}
	return []starlark.Field{
		starlark.Set("VARIABLES", starlark.Strings(all)),
		starlark.Set("VARIABLES_FOR_EXECUTOR", starlark.Strings(portable)),
		starlark.Set("USUAL_ROOTS", starlark.Strings([]string{install.DefaultRoot, "/usr"})),
		starlark.Set("LISTED_DIRS", starlark.Strings(listed)),
		starlark.Set("VERSION_FILES", starlark.Strings(versionFiles)),
	}
}

// tables returns the text of tables.bzl, which has all that Starlark must know of Go's tables.
func tables() string {
	forC := slices.DeleteFunc(clangopt.Spellings(clangopt.Macro|clangopt.SearchDir), func(word string) bool {
		return clangopt.One(word).Has(clangopt.BuiltInDir|clangopt.ChoosesLibrary) || word == "-cxx-isystem"
	})
	var relocatable []string
	for _, c := range install.Components() {
		if c.IsRelocatable {
			relocatable = append(relocatable, c.Name)
		}
	}
	cudaLibraries, families, generics := map[string]cuda.Library{}, map[string][]string{}, map[string][]string{}
	for _, l := range cuda.Libraries() {
		cudaLibraries[l.Name] = l
	}
	for _, f := range gfx.Families() {
		families[f.Name] = f.Members
	}
	for _, p := range gfx.Processors() {
		if p.Generic != "" {
			generics[p.Generic] = append(generics[p.Generic], p.Name)
		}
	}
	return starlark.PrivateFile(`Rows of rocm_config's tables. Written by tools/generate.sh.`, append(watched(),
		starlark.Set("REPLY_LAYOUT", starlark.Int(repository.Layout)),
		starlark.Set("RPATH_DEPTHS", starlark.Int(placement.PackageDepths)),
		starlark.Set("LIBRARY_NAMES", starlark.Strings(repository.LibraryNames())),
		starlark.Set("PROCESSORS", starlark.Strings(repository.Processors(nil))),
		starlark.Set("RELOCATABLE_LIBRARIES", starlark.Strings(relocatable)),
		starlark.Set("CUDA_LIBRARIES", starlark.Dict(cudaLibraries, func(l cuda.Library) starlark.Value {
			return starlark.Struct(starlark.Set("deps", starlark.Strings(l.Deps)), starlark.Set("dirs", starlark.Strings(l.Dirs)))
		})),
		starlark.Set("FAMILIES", starlark.Dict(families, starlark.Strings)),
		starlark.Set("GENERIC_TARGETS", starlark.Dict(generics, starlark.Strings)),
		starlark.Set("HIP_EXTENSIONS", starlark.Strings(filetype.HIP)),
		starlark.Set("C_EXTENSIONS", starlark.Strings(filetype.C)),
		starlark.Set("STANDALONE_HEADER_EXTENSIONS", starlark.Strings(filetype.Headers)),
		starlark.Set("FRAGMENT_EXTENSIONS", starlark.Strings(filetype.Fragments)),
		starlark.Set("OPTIONS_FOR_C", starlark.Strings(forC)),
		starlark.Set("OPTIONS_WITH_VALUE", starlark.Strings(clangopt.SpellingsWithValue())),
	)...)
}
