package main

import (
	"path"
	"slices"
	"strings"

	"rules_rocm/internal/facts/install"
	"rules_rocm/internal/facts/loader"
	"rules_rocm/internal/format/starlark"
	"rules_rocm/internal/output/repository"
	"rules_rocm/internal/tables/clangopt"
	"rules_rocm/internal/tables/envvar"
	"rules_rocm/internal/tables/filetype"
)

// derivedFiles maps the paths of the files that are derived from Go's tables to their text.
func derivedFiles() map[string]string {
	files := map[string]string{"bzl/private/tables.bzl": tables(), "docs/variables.md": variables()}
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
	return starlark.PrivateFile(`Rows of rocm_config's tables. Written by tools/generate.sh.`, append(watched(),
		starlark.Set("REPLY_LAYOUT", starlark.Int(repository.Layout)),
		starlark.Set("LIBRARY_NAMES", starlark.Strings(repository.LibraryNames())),
		starlark.Set("PROCESSORS", starlark.Strings(repository.Processors(nil))),
		starlark.Set("HIP_EXTENSIONS", starlark.Strings(filetype.HIP)),
		starlark.Set("C_EXTENSIONS", starlark.Strings(filetype.C)),
		starlark.Set("STANDALONE_HEADER_EXTENSIONS", starlark.Strings(filetype.Headers)),
		starlark.Set("FRAGMENT_EXTENSIONS", starlark.Strings(filetype.Fragments)),
		starlark.Set("OPTIONS_FOR_C", starlark.Strings(forC)),
		starlark.Set("OPTIONS_WITH_VALUE", starlark.Strings(clangopt.SpellingsWithValue())),
	)...)
}

// variables returns the text of docs/variables.md.
func variables() string {
	var text strings.Builder
	text.WriteString("<!-- Written by tools/generate.sh from internal/tables/envvar. -->\n# Environment variables\n\n" +
		"A flag or a rule's attribute overrides a variable, and a variable overrides detection. Under Bazel, set a variable in `.bazelrc`:\n\n" +
		"    build --repo_env=ROCM_PATH=/opt/rocm-6.4.1\n\n" +
		"Use `--repo_env`, not `--action_env`: newer versions of Bazel hide the latter from repository rules.\n")
	for _, section := range []struct {
		reader envvar.Reader
		title  string
	}{
		{envvar.Configure, "Read when configuring\n\nBazel configures again when one of these changes."},
		{envvar.Rule, "Read by the repository rules\n\nBazel also configures again when one of these changes."},
		{envvar.Action, "Read by the compiler driver\n\nSet these with `--action_env`."},
		{envvar.Command, "Read only by the command line"},
	} {
		text.WriteString("\n## " + section.title + "\n\n| Variable | Meaning |\n|---|---|\n")
		for _, v := range envvar.All() {
			if v.Reader == section.reader {
				text.WriteString("| `" + string(v.Name) + "` | " + v.Meaning + " |\n")
			}
		}
	}
	return text.String()
}
