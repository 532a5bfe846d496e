package vendoring

import (
	"errors"
	"fmt"
	"slices"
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
