package render

import (
	"encoding/json"
	"strings"
	"testing"
	"unicode/utf8"

	"github.com/bazelbuild/buildtools/build"
	"pgregory.net/rapid"

	"rules_rocm/internal/facts/install"
	"rules_rocm/internal/fixture"
	"rules_rocm/internal/policy/config"
	"rules_rocm/internal/tables/finding"
)

// tools/e2e checks the same property for rocm_config.h, with a C compiler.
func TestAnyPathSurvives(t *testing.T) {
	piece := rapid.OneOf(
		rapid.SampledFrom([]string{`"`, `"""`, "'", `\`, `\n`, "\n", " ", "$", "%{x}", "*", "#", "é", "\xe9", "\u2028", "日本"}),
		rapid.String(),
	)
	fixture.Check(t, func(t *rapid.T) {
		root := "/" + strings.Join(rapid.SliceOf(piece).Draw(t, "pieces"), "")
		c := &config.Config{Install: install.Open(nil, root)}
		file, err := build.ParseBzl("config.bzl", []byte(Bzl(c)))
		if err != nil {
			t.Fatal(err)
		}
		if got := file.Stmt[1].(*build.AssignExpr).RHS.(*build.StringExpr).Value; got != root {
			t.Fatalf("Starlark has %q for %q", got, root)
		}
		var d Document
		if err := json.Unmarshal([]byte(JSON(NewDocument(c), "")), &d); err != nil || utf8.ValidString(root) && d.Install.Root != root {
			t.Fatalf("JSON has %+v for %q: %v", d.Install, root, err)
		}
	})
}

func TestTable(t *testing.T) {
	rows := []Row{{"HIP", "6.4", "/opt/rocm"}, {"Libraries", "one two three four five six", ""}, {"Bitcode", "19", "/a/path/that/is/long"}}
	const want = `HIP        6.4  /opt/rocm
Libraries  one two three four
           five six
Bitcode    19
           /a/path/that/is/long
`
	if got := (Style{Width: 32}).Table(rows); got != want {
		t.Errorf("got\n%swant\n%s", got, want)
	}
}

func TestEscapesReachATerminalOnlyAsColour(t *testing.T) {
	var list finding.List
	list.Error(finding.BadInstall, "a path with \x1b[2J", "")
	if plain := (Style{}).Findings(list); strings.Contains(plain, "\x1b") {
		t.Errorf("an escape in %q", plain)
	}
	if got := (Style{Color: true}).Findings(list); !strings.HasPrefix(got, "\x1b[1;31merror:\x1b[0m a path with \\x1b[2J") {
		t.Errorf("got %q", got)
	}
}
