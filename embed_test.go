package rulesrocm

import (
	"go/parser"
	"go/token"
	"io/fs"
	"path"
	"slices"
	"strings"
	"testing"
)

// shippedImports maps each shipped Go file to what it imports.
func shippedImports(t *testing.T) map[string][]string {
	t.Helper()
	files, err := Shipped()
	if err != nil || files["rocm_config/main.go"] == nil {
		t.Fatalf("main.go is not among the %d shipped files: %v", len(files), err)
	}
	imports := make(map[string][]string)
	for name, data := range files {
		if path.Ext(name) != ".go" {
			continue
		}
		file, err := parser.ParseFile(token.NewFileSet(), name, data, parser.ImportsOnly)
		if err != nil {
			t.Fatal(err)
		}
		imports[name] = nil
		for _, spec := range file.Imports {
			imports[name] = append(imports[name], strings.Trim(spec.Path.Value, `"`))
		}
	}
	return imports
}

func packageOf(file string) string { return path.Join("rules_rocm", path.Dir(file)) }

func TestTheBinaryEmbedsNoTestFile(t *testing.T) {
	err := fs.WalkDir(embedded, ".", func(name string, _ fs.DirEntry, err error) error {
		switch base := path.Base(name); {
		case strings.Contains(base, "_test.") || base == "testdata":
			t.Errorf("%s is for tests only", name)
		case base == "BUILD.bazel" && name != "bzl/BUILD.bazel":
			t.Errorf("%s loads rules_go, which a user's tree may not have", name)
		}
		return err
	})
	if err != nil {
		t.Fatal(err)
	}
	for name, imports := range shippedImports(t) {
		if slices.Contains(imports, "testing") {
			t.Errorf("%s imports testing, so it is for tests only", name)
		}
	}
}

func TestEveryImportedPackageIsEmbedded(t *testing.T) {
	files, packages := shippedImports(t), make(map[string]bool)
	for name := range files {
		packages[packageOf(name)] = true
	}
	for name, imports := range files {
		for _, imported := range imports {
			if strings.HasPrefix(imported, "rules_rocm") && !packages[imported] {
				t.Errorf(`%s imports %s, which is not embedded: run tools/generate.sh`, name, imported)
			}
		}
	}
}
