package apidoc

import (
	"strings"

	"github.com/bazelbuild/buildtools/build"
)

// flagTypes names the value of each rule in bzl/private/flags.bzl.
var flagTypes = map[string]string{"bool_flag": "boolean flag", "repeated_flag": "repeatable flag", "string_flag": "string flag"}

// ParseTargets returns the targets of a BUILD file that have a comment above them.
// starlark_doc_extract reads only .bzl files, so it cannot describe flags.
func ParseTargets(text []byte) ([]Member, error) {
	file, err := build.ParseBuild("BUILD.bazel", text)
	if err != nil {
		return nil, err
	}
	var targets []Member
	for _, rule := range file.Rules("") {
		var lines []string
		for _, comment := range rule.Call.Before {
			lines = append(lines, strings.TrimPrefix(comment.Token, "# "))
		}
		if len(lines) == 0 {
			continue
		}
		target := Member{Name: rule.Name(), Doc: strings.Join(lines, " "), Type: flagTypes[rule.Kind()]}
		if value := rule.Attr("build_setting_default"); value != nil {
			target.Default = build.FormatString(value)
		}
		targets = append(targets, target)
	}
	return targets, nil
}
