package e2e

// This file guesses at the Starlark names of a release, from its sources and from Bazel's queries.
// It is used only with -record, and a guess is recorded only if Bazel accepts it.

import (
	"encoding/json"
	"fmt"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/bazelbuild/buildtools/build"
)

// generatedFiles are the .bzl files of the generated repositories that users load.
var generatedFiles = []string{"@config_rocm_hipcc//rocm:build_defs.bzl", "@local_config_rocm//rocm:build_defs.bzl", "@local_config_rocm//rocm:config.bzl"}

// structs are the values whose fields users read.
var structs = []string{"@config_rocm_hipcc//rocm:build_defs.bzl hipcc_config()", `@local_config_rocm//rocm:config.bzl ROCM_COMPONENTS["hip"]`}

// internalNames can be reached, but are not meant for users.
var internalNames = []string{
	// These carry values between the rules' own files.
	"CROSSTOOL", "HIP", "LIBRARIES", "ROCM", "cpu",
	// Bazel has these for itself, or no longer documents them.
	"distribs", "expect_failure", "generator_function", "generator_location", "generator_name", "hdrs_check", "transitive_configs",
}

// The values that attributes and parameters are tried with, by name and otherwise by type.
var (
	samplesByName = map[string]string{
		"compat": `"2025"`, "distro_hash": `"` + strings.Repeat("0", 64) + `"`, "distro_links": `["a:b"]`, "distro_url": `"file:///x.tar"`,
		"licenses": `["notice"]`, "name": `"x"`, "rocm_path": `"/usr"`, "rocm_version": `"6.4.1"`, "size": `"small"`, "targets": `["gfx90a"]`,
		"threshold": "1", "timeout": `"short"`, "value": "1", "visibility": `["//visibility:public"]`,
	}
	samplesByType = map[string]string{
		"bool": "True", "boolean": "True", "int": "1", "integer": "1", "label": `"//:user"`, "label_list": `["//:user"]`,
		"string": `"x"`, "string_dict": `{"x": "x"}`, "string_list": `["x"]`, "tristate": "1",
	}
)

// argument returns "name = value" for an attribute, or false if it is internal or no value is known.
func argument(name, kind string) (string, bool) {
	value, known := samplesByName[name]
	if !known {
		value, known = samplesByType[strings.ToLower(kind)]
	}
	return name + " = " + value, known && name != "name" && identifier.MatchString(name) && name[0] != '_' && !slices.Contains(internalNames, name)
}

func (w *userWorkspace) parse(text string) *build.File {
	file, err := build.ParseBzl("defs.bzl", []byte(text))
	check(w.t, err)
	return file
}

// symbols returns "FILE SYMBOL" for each name that a public file defines.
func (w *userWorkspace) symbols() []string {
	paths := map[string]string{}
	publicFiles, err := filepath.Glob(filepath.Join(w.dir, "bzl/*.bzl"))
	check(w.t, err)
	for _, path := range publicFiles {
		paths["@rules_rocm//bzl:"+filepath.Base(path)] = path
	}
	for _, label := range generatedFiles {
		pkg, name, _ := strings.Cut(label, ":")
		buildFile, _, _ := strings.Cut(w.must("query", "--output=location", pkg+":BUILD"), ":")
		paths[label] = filepath.Join(filepath.Dir(buildFile), name)
	}
	var symbols []string
	for label, path := range paths {
		for _, name := range matches(`(?m)^(?:def )?([A-Za-z]\w*)(?:\(| = )`, readFile(w.t, path)) {
			if !slices.Contains(internalNames, name) {
				symbols = append(symbols, label+" "+name)
			}
		}
	}
	return symbols
}

func (w *userWorkspace) symbolCandidates() []string {
	candidates := w.symbols()
	for _, value := range structs {
		fields := w.buildProbes([]probe{expressionProbe(value)})[0]
		check(w.t, fields.err)
		for field := range strings.FieldsSeq(fields.text) {
			if field != "to_json" && field != "to_proto" {
				candidates = append(candidates, value+"."+field)
			}
		}
	}
	return candidates
}

// calls returns a call of the symbol for each parameter of any function of its name.
func (w *userWorkspace) calls(symbol string) []string {
	_, name := loadFor(symbol)
	var calls []string
	for _, text := range w.sources(w.t, "bzl", ".bzl") {
		for _, statement := range w.parse(text).Stmt {
			def, isDef := statement.(*build.DefStmt)
			if !isDef || def.Name != name {
				continue
			}
			var required, optional []string
			for _, parameter := range def.Params {
				switch parameter := parameter.(type) {
				case *build.Ident:
					value, known := samplesByName[parameter.Name]
					if !known {
						value = "[]"
					}
					required = append(required, parameter.Name+" = "+value)
				case *build.AssignExpr:
					optional = append(optional, build.FormatString(parameter))
				}
			}
			calls = append(calls, call(symbol, required...))
			for _, each := range optional {
				calls = append(calls, call(symbol, append(slices.Clip(required), each)...))
			}
		}
	}
	return calls
}

func call(callee string, arguments ...string) string {
	return callee + "(" + strings.Join(arguments, ", ") + ")"
}

// declaredArguments returns an argument for each attribute that any of the rules' files declares.
func (w *userWorkspace) declaredArguments() []string {
	var arguments []string
	sources := strings.Join(w.sources(w.t, "bzl", ".bzl"), "\n")
	for _, match := range regexp.MustCompile(`(\w+)(?:":| =) attr\.(\w+)\(`).FindAllStringSubmatch(sources, -1) {
		if text, usable := argument(match[1], match[2]); usable {
			arguments = append(arguments, text)
		}
	}
	return sortedSet(arguments)
}

// A queriedRule is a rule as "bazel query --output=streamed_jsonproto" prints it.
type queriedRule struct {
	Name       string `json:"name"`
	Attributes []struct {
		Name    string   `json:"name"`
		Type    string   `json:"type"`
		Strings []string `json:"stringListValue"`
	} `json:"attribute"`
}

func (w *userWorkspace) queryRules(query string) []queriedRule {
	var rules []queriedRule
	for _, line := range lines(w.must("query", "--output=streamed_jsonproto", query)) {
		var target struct {
			Rule queriedRule `json:"rule"`
		}
		check(w.t, json.Unmarshal([]byte(line), &target))
		rules = append(rules, target.Rule)
	}
	return rules
}

// attributeCandidates gives each function its parameters, and each of the HIP rules the attributes of all the rules that it expands to.
func (w *userWorkspace) attributeCandidates() []string {
	var candidates []string
	for _, symbol := range w.symbols() {
		candidates = append(candidates, w.calls(symbol)...)
		if !strings.HasPrefix(symbol, "@rules_rocm//bzl:defs.bzl ") {
			continue
		}
		load, name := loadFor(symbol)
		w.write(name+"/BUILD", load+call(name, `name = "x"`))
		if _, err := w.try("query", "//"+name+":x"); err != nil {
			continue // It is not a rule.
		}
		for _, rule := range w.queryRules("//" + name + ":all") {
			for _, attribute := range rule.Attributes {
				if text, usable := argument(attribute.Name, attribute.Type); usable {
					candidates = append(candidates, call(symbol, `name = "x"`, text))
				}
			}
		}
	}
	return candidates
}

func (w *userWorkspace) repositoryCandidates() []string {
	var candidates []string
	for _, symbol := range w.symbols() {
		if !strings.HasSuffix(symbol, "_configure") {
			continue
		}
		candidates = append(candidates, w.calls(symbol)...)
		for _, text := range w.declaredArguments() {
			candidates = append(candidates, call(symbol, `name = "x"`, text))
		}
	}
	return candidates
}

func (w *userWorkspace) tagCandidates() []string {
	var candidates []string
	for _, tag := range matches(`"(\w+)": (?:tag_class\(|_\w+)`, readFile(w.t, filepath.Join(w.dir, "bzl/extensions.bzl"))) {
		for _, text := range w.declaredArguments() {
			candidates = append(candidates, call(tag, text), call(tag, `name = "x"`, text))
		}
	}
	return candidates
}

func (w *userWorkspace) flagCandidates() []string {
	var candidates []string
	for _, rule := range w.queryRules(fmt.Sprintf("attr(build_setting_default, '', %s)", w.publicTargets())) {
		values := []string{"gfx90a"}
		for _, attribute := range rule.Attributes {
			if attribute.Name == "build_setting_default" && attribute.Type == "BOOLEAN" {
				values = []string{"false", "true"}
			} else if attribute.Name == "values" && len(attribute.Strings) > 0 {
				values = attribute.Strings
			}
		}
		for _, value := range values {
			candidates = append(candidates, "--"+rule.Name+"="+value)
		}
	}
	return candidates
}
