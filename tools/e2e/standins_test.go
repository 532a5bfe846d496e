package e2e

import (
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"runtime"
	"strings"
	"testing"
	"text/template"

	"github.com/bazelbuild/buildtools/build"
	"golang.org/x/tools/txtar"

	"rules_rocm/tools/internal/testenv"
)

// writeStandIns makes a directory in dir for each module that Bazel or rules_go
// would download: real files where Debian or Bazel itself ships them, and the
// files of testdata/standins.txtar on top.
func writeStandIns(t *testing.T, b *bazel, dir string) {
	t.Helper()
	platforms := filepath.Join(b.installBase, "platforms")
	skylib := testenv.Need(t, testenv.Skylib)
	rulesCC := testenv.Need(t, testenv.RulesCC)
	for to, from := range map[string]string{
		"platforms/cpu": filepath.Join(platforms, "cpu"),
		"platforms/os":  filepath.Join(platforms, "os"),
		"bazel_skylib":  skylib,
		"rules_cc/cc":   filepath.Join(rulesCC, "cc"),
	} {
		check(t, os.CopyFS(filepath.Join(dir, to), os.DirFS(from)))
	}
	lib := filepath.Join(dir, "bazel_skylib/lib")
	check(t, os.Rename(filepath.Join(lib, "paths.bzl"), filepath.Join(lib, "paths.original.bzl")))

	for _, file := range standInFiles(t, b.major) {
		name, extends := strings.CutPrefix(file.Name, "+")
		path := filepath.Join(dir, name)
		text := string(file.Data)
		if extends {
			old, err := os.ReadFile(path)
			check(t, err)
			text = string(old) + text
		}
		check(t, writeFile(path, text))
	}

	modules, err := os.ReadDir(dir)
	check(t, err)
	for _, module := range modules {
		check(t, writeFile(filepath.Join(dir, module.Name(), "WORKSPACE"), ""))
	}
}

// standInFiles returns the files of testdata/standins.txtar for a version of Bazel.
func standInFiles(t *testing.T, major int) []txtar.File {
	t.Helper()
	tmpl, err := template.New("standins.txtar").
		Funcs(template.FuncMap{"words": strings.Fields}).
		ParseFiles("testdata/standins.txtar")
	check(t, err)
	var text strings.Builder
	check(t, tmpl.Execute(&text, struct {
		Bazel int
		CPU   string
	}{major, map[string]string{"amd64": "x86_64", "arm64": "aarch64"}[runtime.GOARCH]}))
	return txtar.Parse([]byte(text.String())).Files
}

// writeRegistry writes a Bazel registry that offers each stand-in in modules at
// every version that Bazel, the checkout or a real module asks for.
func writeRegistry(t *testing.T, b *bazel, modules, registry string) {
	t.Helper()
	users := []string{filepath.Join(b.installBase, "embedded_tools"), checkout}
	for _, dir := range b.sources {
		users = append(users, dir)
	}
	check(t, writeFile(filepath.Join(registry, "bazel_registry.json"), "{}"))
	for _, user := range users {
		for _, dep := range bazelDeps(t, filepath.Join(user, "MODULE.bazel")) {
			name, version := dep.AttrString("name"), dep.AttrString("version")
			standIn := filepath.Join(modules, name)
			body, err := os.ReadFile(filepath.Join(standIn, "MODULE.bazel"))
			if os.IsNotExist(err) {
				continue // If Bazel does need the module, it says so by name.
			}
			check(t, err)
			source, err := json.Marshal(map[string]string{"type": "local_path", "path": standIn})
			check(t, err)
			entry := filepath.Join(registry, "modules", name, version)
			check(t, writeFile(filepath.Join(entry, "source.json"), string(source)))
			check(t, writeFile(filepath.Join(entry, "MODULE.bazel"), fmt.Sprintf("module(name = %q, version = %q)\n%s", name, version, body)))
		}
	}
}

func bazelDeps(t *testing.T, moduleFile string) []*build.Rule {
	t.Helper()
	data, err := os.ReadFile(moduleFile)
	check(t, err)
	file, err := build.ParseModule(moduleFile, data)
	check(t, err)
	return file.Rules("bazel_dep")
}
