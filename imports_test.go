package rulesrocm

import (
	"slices"
	"strings"
	"testing"
)

const internal = "rules_rocm/internal/"

// mayImport gives, for each folder of internal, the other folders that its packages may
// import. docs/internals.md draws the same graph. Inside a folder, Go itself forbids cycles.
var mayImport = map[string][]string{
	"problem":  nil,
	"format":   nil,
	"tables":   nil,
	"facts":    {"problem", "format", "tables"},
	"policy":   {"problem", "format", "tables", "facts"},
	"actions":  {"problem", "format", "tables", "facts", "policy"},
	"output":   {"problem", "format", "tables", "facts", "policy", "actions"},
	"commands": {"problem", "format", "tables", "facts", "policy", "actions", "output"},
	"cli":      {"problem", "format", "tables", "facts", "policy", "actions", "output", "commands"},
}

// folderOf returns the folder of internal that holds a package, or "" for any other package.
func folderOf(pkg string) string {
	below, ok := strings.CutPrefix(pkg, internal)
	if !ok {
		return ""
	}
	folder, _, _ := strings.Cut(below, "/")
	return folder
}

func TestImportsRunOneWay(t *testing.T) {
	for file, imports := range shippedImports(t) {
		from := folderOf(packageOf(file))
		allowed, known := mayImport[from]
		if from != "" && !known {
			t.Errorf("%s is in no known folder: add %q to mayImport and to docs/internals.md", file, from)
		}
		for _, imported := range imports {
			if to := folderOf(imported); known && to != "" && to != from && !slices.Contains(allowed, to) {
				t.Errorf("%s imports %s, but %s may import only %v", file, imported, from, allowed)
			}
		}
	}
}

// Bazel does not watch a file that was read without host, and a snapshot does not hold it.
func TestConfiguringUsesOnlyHost(t *testing.T) {
	for file, imports := range shippedImports(t) {
		pkg := packageOf(file)
		if slices.Contains([]string{"", "actions", "commands", "cli"}, folderOf(pkg)) || pkg == internal+"facts/host" {
			continue
		}
		if slices.Contains(imports, "os") || slices.Contains(imports, "os/exec") {
			t.Errorf("%s reaches the machine without host", file)
		}
	}
}
