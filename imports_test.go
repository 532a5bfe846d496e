package rulesrocm

import (
	"slices"
	"strings"
	"testing"
)

const internal = "rules_rocm/rocm_config/internal/"

// mayImport gives, for each folder of rocm_config/internal, the other folders that its packages may
// import. docs/architecture.md draws the same graph. Inside a folder, Go itself forbids cycles.
var mayImport = map[string][]string{
	"format":  nil,
	"tables":  nil,
	"facts":   {"format", "tables"},
	"policy":  {"format", "tables", "facts"},
	"actions": {"format", "tables", "facts"},
	"output":  {"format", "tables", "facts", "policy", "actions"},
	"cli":     {"format", "tables", "facts", "policy", "actions", "output"},
}

// folderOf returns the folder of rocm_config/internal that holds a package, or "" for any other package.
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
			t.Errorf("%s is in no known folder: add %q to mayImport and to docs/architecture.md", file, from)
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
	exempt := []string{"facts/host", "output/doctor", "output/editor", "output/vendoring"}
	for file, imports := range shippedImports(t) {
		pkg := packageOf(file)
		if slices.Contains([]string{"", "actions", "cli"}, folderOf(pkg)) && pkg != "rules_rocm/rocm_config/lockfile" || slices.Contains(exempt, strings.TrimPrefix(pkg, internal)) {
			continue
		}
		if slices.Contains(imports, "os") || slices.Contains(imports, "os/exec") {
			t.Errorf("%s reaches the machine without host", file)
		}
	}
}
