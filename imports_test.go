package rulesrocm

import (
	"path"
	"slices"
	"strings"
	"testing"
)

// layers lists the packages from the bottom up, as docs/architecture.md draws them.
var layers = [][]string{
	{"kpack", "lockfile"},
	{"rules_rocm", "binfmt", "cdefine", "codeobject", "envvar", "finding", "fatbin", "fingerprint", "gfx", "pch", "starlark", "version", "words", "worker", "xlatree"},
	{"host", "kernels", "origin"},
	{"loader"},
	{"compiler", "gpu", "install", "redact"},
	{"emulator", "hostcc"},
	{"config", "driver", "placement"},
	{"editor", "render", "settings", "vendoring"},
	{"repository"},
	{"doctor"},
	{"capture"},
	{"cli"},
	{"rocm_config"},
}

func layerOf(t *testing.T, pkg string) int {
	t.Helper()
	layer := slices.IndexFunc(layers, func(names []string) bool { return slices.Contains(names, path.Base(pkg)) })
	if layer < 0 {
		t.Fatalf("%s is in no layer", pkg)
	}
	return layer
}

func TestImportsRunOneWay(t *testing.T) {
	for file, imports := range shippedImports(t) {
		for _, imported := range imports {
			if strings.HasPrefix(imported, "rules_rocm") && layerOf(t, imported) >= layerOf(t, packageOf(file)) {
				t.Errorf("%s imports %s, which is not below it", file, imported)
			}
		}
	}
}

// What is not read through host is not watched by Bazel, and not in a snapshot.
func TestConfiguringUsesOnlyHost(t *testing.T) {
	mayWrite := []string{"host", "driver", "editor", "emulator", "fingerprint", "hostcc", "pch", "worker", "vendoring", "doctor", "cli", "rocm_config"}
	for file, imports := range shippedImports(t) {
		if !slices.Contains(mayWrite, path.Base(packageOf(file))) && (slices.Contains(imports, "os") || slices.Contains(imports, "os/exec")) {
			t.Errorf("%s reaches the machine without host", file)
		}
	}
}
