package config_test

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"rules_rocm/internal/facts/origin"
	"rules_rocm/internal/fixture"
	"rules_rocm/internal/policy/config"
	"rules_rocm/internal/tables/gfx"
)

func naming(list string) config.Request {
	return config.Request{Targets: config.UserValue{Value: list, By: origin.Flag("targets")}}
}

// Starlark looks entries up in Config.TargetExpansions, and must get the targets that expandTargets returns.
func TestTargetExpansionsAgreeWithTheParser(t *testing.T) {
	h := open(t, fixture.Path(t, "machines/workstation.txtar"))
	spellings := config.Resolve(h, config.Request{}, config.Everything()).TargetExpansions
	if len(spellings["native"]) == 0 {
		t.Fatal("native is not in the table")
	}
	for entry, want := range spellings {
		if got := config.Resolve(h, naming(entry), config.Need{Targets: true}).Targets; !slices.Equal(got, want) {
			t.Errorf("%s is %v in the table, and %v when named", entry, want, got)
		}
	}
}

// FuzzTargetList reads any text as a target.lst. The result is an error, or a list that expands to itself.
func FuzzTargetList(f *testing.F) {
	f.Add("gfx000\ngfx90a:xnack+ # one\nGFX110X-all;-gfx1103,fiji")
	f.Fuzz(func(t *testing.T, text string) {
		h := replay(t, fmt.Sprintf("env ROCM_TARGET_LST /list\ntext /list %q", text))
		c := config.Resolve(h, config.Request{}, config.Need{Targets: true})
		if c.Findings.Failed() {
			return
		}
		again := config.Resolve(h, naming(strings.Join(gfx.Strings(c.Targets), ",")), config.Need{Targets: true})
		if len(c.Targets) == 0 || !slices.Equal(again.Targets, c.Targets) {
			t.Errorf("%v reads back as %v", c.Targets, again.Targets)
		}
	})
}
