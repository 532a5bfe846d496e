package vendoring

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/bazelbuild/buildtools/build"
	"github.com/bazelbuild/buildtools/labels"
)

// hipccCalls returns the file's calls that create @config_rocm_hipcc.
func (s *source) hipccCalls() []call {
	var found []call
	for _, load := range s.loads() {
		for i, symbol := range load.From {
			if symbol.Name == hipccRule {
				found = append(found, s.callsTo(load.To[i].Name)...)
			}
		}
	}
	return slices.DeleteFunc(found, func(c call) bool { return c.name != hipccRepo })
}

// dropHipcc removes the file's calls that create @config_rocm_hipcc, since rocm_configure creates it. It also removes
// their load if nothing else uses it.
func (s *source) dropHipcc() error {
	var problems []error
	removed := make(map[string]int)
	for _, c := range s.hipccCalls() {
		block := c.block()
		if block == nil {
			start, _ := c.Span()
			problems = append(problems, fmt.Errorf("%s:%d: this %s call is part of an expression: remove it, since %s creates @%s",
				s.name, start.Line, hipccRule, configureMacro, hipccRepo))
			continue
		}
		s.removeStatement(c.CallExpr, len(block) == 1)
		removed[c.function]++
	}
	for _, load := range s.loads() {
		s.rewriteLoad(load, func(_, local string) string {
			if removed[local] > 0 && removed[local] == s.mentions(local) {
				return ""
			}
			return load.Module.Value
		})
	}
	return errors.Join(problems...)
}

// hipccToolchain is the C++ toolchain of rules_ml_toolchain that compiles with @config_rocm_hipcc.
const hipccToolchain = "linux_x86_64_linux_x86_64_rocm"

func (t *tree) moduleRegistersHipcc() bool {
	return slices.ContainsFunc(t.moduleSources(), func(s *source) bool {
		return slices.ContainsFunc(s.callsTo("register_toolchains"), func(c call) bool {
			return slices.ContainsFunc(c.List, func(arg build.Expr) bool { return strings.HasSuffix(stringValue(arg), hipccToolchain) })
		})
	})
}

// overridesHipcc reports whether the module already replaces this extension's @config_rocm_hipcc by the one that it imports.
func (u extensionUse) overridesHipcc() bool { return u.callNaming("override_repo", hipccRepo) != nil }

// noteOwnHipcc tells of a rules_ml_toolchain whose @config_rocm_hipcc the tree's module does not reach. Its older
// releases make that with use_repo_rule, which no other module can override.
func (w *rewiring) noteOwnHipcc() {
	isReached := slices.ContainsFunc(w.tree.extensionUses(), func(u extensionUse) bool {
		return labels.Parse(stringValue(u.label)).Repository == "rules_ml_toolchain" && (u.importOf(hipccRepo) != nil || u.overridesHipcc())
	})
	if w.tree.moduleRegistersHipcc() && !isReached {
		w.note("Under Bzlmod, rules_ml_toolchain's ROCm toolchain compiles with a ROCm that it downloads itself, and not with that of @" + rocmRepo +
			". Build with --config=" + driverConfig + ". Or, if its MODULE.bazel has @" + hipccRepo + " in a use_repo, copy that line and its use_extension, and run vendor again.")
	}
}
