package offline

import (
	_ "embed"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"runtime"
	"strings"
	"text/template"

	"github.com/bazelbuild/buildtools/build"
	"golang.org/x/tools/txtar"

	"rules_rocm/internal/fixture/testenv"
)

//go:embed standins.txtar
var standIns string

// writeStandIns makes a directory in dir for each module that Bazel or rules_go
// would download: real files where Debian or Bazel itself ships them, and the
// files of standins.txtar on top.
func (b *Bazel) writeStandIns(dir string) error {
	skylib, skylibErr := testenv.Find(testenv.Skylib)
	rulesCC, rulesCCErr := testenv.Find(testenv.RulesCC)
	files, err := standInFiles(b.Major)
	if err := errors.Join(skylibErr, rulesCCErr, err); err != nil {
		return err
	}
	var problems []error
	platforms := filepath.Join(b.installBase, "platforms")
	for to, from := range map[string]string{
		"platforms/cpu": filepath.Join(platforms, "cpu"),
		"platforms/os":  filepath.Join(platforms, "os"),
		"bazel_skylib":  skylib,
		"rules_cc/cc":   filepath.Join(rulesCC, "cc"),
	} {
		problems = append(problems, os.CopyFS(filepath.Join(dir, to), os.DirFS(from)))
	}
	lib := filepath.Join(dir, "bazel_skylib/lib")
	problems = append(problems, os.Rename(filepath.Join(lib, "paths.bzl"), filepath.Join(lib, "paths.original.bzl")))

	for _, file := range files {
		name, extends := strings.CutPrefix(file.Name, "+")
		path, text := filepath.Join(dir, name), string(file.Data)
		if extends {
			old, err := os.ReadFile(path)
			problems, text = append(problems, err), string(old)+text
		}
		module, _, _ := strings.Cut(name, "/")
		problems = append(problems, WriteFile(path, text), WriteFile(filepath.Join(dir, module, "WORKSPACE"), ""))
	}
	return errors.Join(problems...)
}

// standInFiles returns the files of standins.txtar for a version of Bazel.
func standInFiles(major int) ([]txtar.File, error) {
	tmpl, err := template.New("standins.txtar").Funcs(template.FuncMap{"words": strings.Fields}).Parse(standIns)
	if err != nil {
		return nil, err
	}
	var text strings.Builder
	err = tmpl.Execute(&text, struct {
		Bazel int
		CPU   string
	}{major, map[string]string{"amd64": "x86_64", "arm64": "aarch64"}[runtime.GOARCH]})
	return txtar.Parse([]byte(text.String())).Files, err
}

// writeRegistry writes a Bazel registry that offers each stand-in in modules at
// every version that Bazel, the checkout or a real module asks for.
func (b *Bazel) writeRegistry(checkout, modules, registry string) error {
	dependents := []string{filepath.Join(b.installBase, "embedded_tools"), checkout}
	for _, dir := range b.Sources {
		dependents = append(dependents, dir)
	}
	problems := []error{WriteFile(filepath.Join(registry, "bazel_registry.json"), "{}")}
	for _, dependent := range dependents {
		deps, err := bazelDeps(filepath.Join(dependent, "MODULE.bazel"))
		problems = append(problems, err)
		for _, dep := range deps {
			problems = append(problems, writeRegistryEntry(registry, modules, dep.AttrString("name"), dep.AttrString("version")))
		}
	}
	return errors.Join(problems...)
}

func writeRegistryEntry(registry, modules, name, version string) error {
	standIn := filepath.Join(modules, name)
	body, err := os.ReadFile(filepath.Join(standIn, "MODULE.bazel"))
	if os.IsNotExist(err) {
		return nil // If Bazel does need the module, it says so by name.
	}
	source, jsonErr := json.Marshal(map[string]string{"type": "local_path", "path": standIn})
	entry := filepath.Join(registry, "modules", name, version)
	return errors.Join(err, jsonErr,
		WriteFile(filepath.Join(entry, "source.json"), string(source)),
		WriteFile(filepath.Join(entry, "MODULE.bazel"), fmt.Sprintf("module(name = %q, version = %q)\n%s", name, version, body)))
}

func bazelDeps(moduleFile string) ([]*build.Rule, error) {
	data, err := os.ReadFile(moduleFile)
	if err != nil {
		return nil, err
	}
	file, err := build.ParseModule(moduleFile, data)
	if err != nil {
		return nil, err
	}
	return file.Rules("bazel_dep"), nil
}
