package finding

import (
	_ "embed"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"testing"

	"github.com/google/go-cmp/cmp"

	"rules_rocm/internal/fixture"
)

//go:embed codes.go
var codesSource string

func TestEachCodeHasOneEntryInTheDocs(t *testing.T) {
	docs, err := os.ReadFile(filepath.Join(fixture.Root(t), "docs/troubleshooting.md"))
	if err != nil {
		t.Fatal(err)
	}
	matches := func(pattern, text string) []string {
		var codes []string
		for _, m := range regexp.MustCompile(pattern).FindAllStringSubmatch(text, -1) {
			codes = append(codes, m[1])
		}
		slices.Sort(codes)
		return codes
	}
	declared, documented := matches(`Code = "(.*)"`, codesSource), matches("(?m)^\\| `([a-z-]+)` \\|", string(docs))
	if diff := cmp.Diff(declared, documented); diff != "" || declared == nil {
		t.Errorf("codes (-in codes.go +in docs/troubleshooting.md):\n%s", diff)
	}
}
