package manual

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"rules_rocm/tools/e2e"
	"rules_rocm/tools/internal/apidoc"
	"rules_rocm/tools/internal/offline"
)

const (
	rulesPackage = "@rules_rocm//bzl:"

	updateAPIPage = "tools/generate.sh"

	apiIntroduction = `<!-- Written by ` + updateAPIPage + ` from the docstrings in bzl/. -->
# API reference

Every rule, macro, provider, flag and module extension tag. A *toolkit* is one configured ROCm install, and a *GPU target* is
a target ID such as ` + "`gfx90a:xnack+`" + `. In a vendored copy, the copy's own package takes the place of ` + "`@rules_rocm//bzl`" + `.`
)

// An apiSection is a part of docs/api.md: a file's docstring, and then its symbols.
type apiSection struct {
	heading, file string
	// first lists the symbols that come before the rest, which are in alphabetical order.
	first []string
	// docstringOnly leaves out the symbols of a private file, whose docstring describes generated targets.
	docstringOnly bool
}

var apiSections = []apiSection{
	{heading: "HIP rules", file: rulesPackage + "defs.bzl", first: []string{"hip_library", "hip_binary", "hip_test", "hip_code_object", "hip_import", "rocm_relocatable"}},
	{heading: "Rules of rules_cuda", file: rulesPackage + "cuda.bzl", first: []string{"cuda_library", "cuda_objects"}},
	{heading: "hip_common", file: rulesPackage + "private/hip/common.bzl", first: []string{"hip_common.compile", "hip_common.create_library"}},
	{heading: "Flags and targets", file: rulesPackage + "BUILD.bazel"},
	{heading: "The repository rocm", file: rulesPackage + "private/hub_package.bzl", docstringOnly: true},
	{heading: "Module extension", file: rulesPackage + "extensions.bzl", first: []string{"rocm", "rocm.configure", "rocm.toolkit"}},
	{heading: "WORKSPACE macros", file: rulesPackage + "rocm_configure.bzl", first: []string{"rocm_configure", "rocm_toolkit"}},
	{heading: "Remote execution", file: rulesPackage + "remote_rocm_configure.bzl"},
	{heading: "@local_config_rocm//hip", file: rulesPackage + "private/toolkit/hip_package.bzl", docstringOnly: true},
	{heading: "@local_config_rocm//rocm", file: rulesPackage + "private/toolkit/rocm_package.bzl", docstringOnly: true},
	{heading: "build_defs.bzl", file: "@local_config_rocm//rocm:build_defs.bzl", first: []string{"rocm_library"}},
}

// codeObjectRule holds the rule that the hip_code_object macro passes its arguments to.
const codeObjectRule = rulesPackage + "private/hip/code_object.bzl"

// loadedFiles is a target of every file that the documented ones load, which starlark_doc_extract requires.
const loadedFiles = `filegroup(
    name = "loaded",
    srcs = [
        "@bazel_tools//tools:bzl_srcs",
        "@local_config_rocm//rocm:config.bzl",
        "@local_config_rocm//rocm:environment.bzl",
        "@local_config_rocm_hub//:bazel.bzl",
        "@local_config_rocm_hub//:cc.bzl",
        "@rules_cc//cc:cc_toolchain_config_lib.bzl",
        "@rules_cc//cc:defs.bzl",
        "@rules_rocm//bzl:files",
    ],
)
`

// TestAPIPage fails if docs/api.md is not what the docstrings give. With UPDATE=1 it rewrites the page.
func TestAPIPage(t *testing.T) {
	t.Parallel()
	files := []string{codeObjectRule}
	for _, section := range apiSections {
		if strings.HasSuffix(section.file, ".bzl") {
			files = append(files, section.file)
		}
	}
	page := renderAPIPage(t, extractDocstrings(t, files))
	path := filepath.Join(e2e.Checkout(), "docs/api.md")
	if os.Getenv("UPDATE") == "1" {
		check(t, offline.WriteFile(path, page))
	}
	if diff := cmp.Diff(e2e.ReadFile(t, path), page); diff != "" {
		t.Errorf("docs/api.md is stale. Run: %s\n%s", updateAPIPage, diff)
	}
}

// extractDocstrings runs starlark_doc_extract on each .bzl file, with ROCm off.
func extractDocstrings(t *testing.T, labels []string) map[string]apidoc.Module {
	t.Helper()
	var build strings.Builder
	for i, label := range labels {
		fmt.Fprintf(&build, "starlark_doc_extract(name = 'doc%d', src = %q, deps = [':loaded'])\n", i, label)
	}
	bin := e2e.Build(t, loadedFiles+build.String(), "//:all", "--check_visibility=false", "--experimental_repo_remote_exec")
	modules := make(map[string]apidoc.Module)
	for i, label := range labels {
		module, err := apidoc.ParseModule([]byte(e2e.ReadFile(t, fmt.Sprintf("%s/doc%d.binaryproto", bin, i))))
		check(t, err)
		modules[label] = module
	}
	return modules
}

func renderAPIPage(t *testing.T, modules map[string]apidoc.Module) string {
	t.Helper()
	var page apidoc.Page
	page.Add(apiIntroduction)
	for _, section := range apiSections {
		page.Add("## " + section.heading)
		module, isStarlark := modules[section.file]
		if !isStarlark {
			addTargets(t, &page)
			continue
		}
		page.Add(module.Doc)
		for _, symbol := range section.symbols(module) {
			if symbol.Name == "hip_code_object" {
				symbol = modules[codeObjectRule].Symbols[0]
			}
			page.AddSymbol(symbol)
		}
	}
	markdown, err := page.Markdown()
	check(t, err)
	return markdown
}

// symbols returns the symbols of the section's file, in the order of the page.
func (s apiSection) symbols(module apidoc.Module) []apidoc.Symbol {
	symbols := slices.DeleteFunc(slices.Clone(module.Symbols), func(symbol apidoc.Symbol) bool {
		// defs.bzl exports hip_common too, which has a section of its own.
		return s.docstringOnly || strings.HasPrefix(symbol.Name, "hip_common.") && s.heading != "hip_common"
	})
	sortKey := func(symbol apidoc.Symbol) string {
		if i := slices.Index(s.first, symbol.Name); i >= 0 {
			return fmt.Sprint(i) // A digit sorts before any name.
		}
		return symbol.Name
	}
	slices.SortFunc(symbols, func(a, b apidoc.Symbol) int { return strings.Compare(sortKey(a), sortKey(b)) })
	return symbols
}

func addTargets(t *testing.T, page *apidoc.Page) {
	t.Helper()
	targets, err := apidoc.ParseTargets([]byte(e2e.ReadFile(t, "bzl/BUILD.bazel")))
	check(t, err)
	page.Add("These are in `@rules_rocm//bzl`.\n\n    bazel build //... --@rules_rocm//bzl:targets=gfx90a,gfx1100")
	page.AddTable(targets, "Name", "Type", "Default")
}
