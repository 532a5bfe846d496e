package rulesrocm

import (
	"go/parser"
	"go/token"
	"path"
	"strconv"
	"strings"
	"testing"
)

func TestShippedHoldsNoTests(t *testing.T) {
	files, err := Shipped()
	if err != nil {
		t.Fatal(err)
	}
	packages := make(map[string]bool)
	for name := range files {
		packages[path.Join("rules_rocm", path.Dir(name))] = true
	}
	for name, data := range files {
		if path.Ext(name) != ".go" {
			continue
		}
		file, err := parser.ParseFile(token.NewFileSet(), name, data, parser.ImportsOnly)
		if err != nil {
			t.Fatal(err)
		}
		for _, spec := range file.Imports {
			switch imported, _ := strconv.Unquote(spec.Path.Value); {
			case imported == "testing":
				t.Errorf("%s serves only tests: leave it out in isShipped", name)
			case strings.HasPrefix(imported, "rules_rocm") && !packages[imported]:
				t.Errorf("%s imports %s, which is not shipped", name, imported)
			}
		}
	}
}
