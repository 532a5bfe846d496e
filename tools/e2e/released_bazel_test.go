package e2e

import (
	"fmt"
	"regexp"
	"slices"
	"strings"
	"testing"
)

var (
	symbolsRecord      = record{"symbols", "A .bzl file, and a symbol or field that it gives, with ROCm on and off."}
	attributesRecord   = record{"attributes", "A .bzl file, and a call that a BUILD file can make, with ROCm on and off."}
	repositoriesRecord = record{"repository-rules", "A .bzl file, and a call that declares repositories."}
	tagsRecord         = record{"tags", "The tags of the module extension, each with an attribute."}
	labelsOnRecord     = record{"labels-on", "The public targets with ROCm on."}
	labelsOffRecord    = record{"labels-off", "The public targets with ROCm off."}
	conditionsRecord   = record{"conditions", "The labels that select() takes, with ROCm on and off."}
	flagsRecord        = record{"flags", "The build flags, each with a value that it takes, with ROCm on and off."}
	outputGroupsRecord = record{"output-groups", "The output groups of a hip_library for gfx90a:xnack+ and gfx1030."}
)

// guardBazel checks every record that takes Bazel. Each name is used as a user would use it, so it may be defined anywhere.
func (s checkoutUnderTest) guardBazel(t *testing.T) {
	w := s.newWorkspace(t, "7/bzlmod")
	for _, w.rocmEnabled = range []bool{false, true} {
		t.Logf("ROCm is on: %t", w.rocmEnabled)
		symbolsRecord.guard(t, w.findByProbing(w.symbolCandidates, expressionProbe))
		attributesRecord.guard(t, w.findByProbing(w.attributeCandidates, expressionProbe))
		w.labelsRecord().guard(t, findInList(w.labels))
		conditionsRecord.guard(t, w.conditions())
		flagsRecord.guard(t, w.flags())
	}
	outputGroupsRecord.guard(t, findInList(w.outputGroups))
	w.rocmEnabled = false
	repositoriesRecord.guard(t, w.findByProbing(w.repositoryCandidates, repositoryProbe))
	tagsRecord.guard(t, findByTrying(w.tagCandidates, w.tryTag))
}

// guardOldestBazel checks the labels again in a WORKSPACE, where repositories have other names and a flag cannot be an alias.
func (s checkoutUnderTest) guardOldestBazel(t *testing.T) {
	w := s.newWorkspace(t, "6/workspace")
	w.rocmEnabled = true
	labelsOnRecord.check(t, findInList(w.labels))
	conditionsRecord.check(t, w.conditions())
	flagsRecord.check(t, w.flags())
}

var identifier = regexp.MustCompile(`^\w+`)

// loadFor splits a line of a record into its expression and the load statement that this needs.
func loadFor(line string) (load, expression string) {
	file, expression, _ := strings.Cut(line, " ")
	return fmt.Sprintf("load(%q, %q)\n", file, identifier.FindString(expression)), expression
}

func expressionProbe(line string) probe {
	load, expression := loadFor(line)
	return probe{build: load + "VALUE = " + expression + "\nTEXT = ' '.join(dir(VALUE))"}
}

func repositoryProbe(line string) probe {
	load, call := loadFor(line)
	return probe{extension: load + "def _impl(_ctx):\n    " + call}
}

func (w *userWorkspace) tryTag(call string) error {
	w.writeModule("rocm." + call + "\n")
	defer w.writeModule("")
	_, err := w.try("query", "@local_config_rocm//rocm:hip")
	return err
}

func (w *userWorkspace) labelsRecord() record {
	if w.rocmEnabled {
		return labelsOnRecord
	}
	return labelsOffRecord
}

// publicTargets is the query for the rules that a user can depend on, and for the files that are exported.
func (w *userWorkspace) publicTargets() string {
	packages := []string{"@rules_rocm//bzl", "@config_rocm_hipcc//rocm", "@local_config_rocm//hip", "@local_config_rocm//rocm"}
	if w.rocmEnabled {
		packages = append(packages, "@local_config_rocm//crosstool")
	}
	// A package's default visibility also covers ROCm's own files and the rules' sources, which are not public API.
	const exported = `'local_config_rocm.*:((build_defs|config)\.bzl|clang/bin/crosstool_.*)$'`
	return fmt.Sprintf("let all = %s:* in visible(//:user, kind(' rule$', $all) + filter(%s, $all))", strings.Join(packages, ":* + "), exported)
}

func (w *userWorkspace) labels() []string {
	stdout, err := w.try("query", "--keep_going", w.publicTargets())
	if err != nil {
		w.t.Error(err)
	}
	return lines(stdout)
}

func (w *userWorkspace) conditions() finder {
	return w.findByProbing(
		func() []string {
			return lines(w.must("query", fmt.Sprintf("kind('config_setting|alias', %s)", w.publicTargets())))
		},
		func(label string) probe {
			return probe{build: fmt.Sprintf("TEXT = select({%q: 'yes', '//conditions:default': 'no'})", label)}
		})
}

func (w *userWorkspace) flags() finder {
	return findByTrying(w.flagCandidates, func(flag string) error {
		// Analysing the flag's own target is what checks the value.
		label, _, _ := strings.Cut(strings.TrimPrefix(flag, "--"), "=")
		_, err := w.try("build", "--nobuild", flag, label)
		return err
	})
}

func (w *userWorkspace) outputGroups() []string {
	w.write("groups/k.hip", "")
	w.write("groups/BUILD", "load('@rules_rocm//bzl:defs.bzl', 'hip_library')\nhip_library(name = 'groups', srcs = ['k.hip'])\n")
	groups := lines(w.must("cquery", "//groups", "--output=starlark", `--starlark:expr='\n'.join(list(providers(target)['OutputGroupInfo']))`))
	return slices.DeleteFunc(groups, func(group string) bool { return strings.HasPrefix(group, "_") })
}
