package gfx

import (
	"slices"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"rules_rocm/internal/fixture"
)

// Any spelling of a target ID reads back as the one target.
func TestRoundTrip(t *testing.T) {
	fixture.Check(t, func(t *rapid.T) {
		p := rapid.SampledFrom(Processors()).Draw(t, "processor")
		want := rapid.SampledFrom(Variants(p)).Draw(t, "target")
		name := rapid.SampledFrom(append([]string{p.Name}, p.Aliases...)).Draw(t, "name")
		features := rapid.Permutation(strings.Split(want.String(), ":")[1:]).Draw(t, "features")
		text := strings.Map(func(r rune) rune {
			if 'a' <= r && r <= 'z' && rapid.Bool().Draw(t, "upper") {
				return r - 'a' + 'A'
			}
			return r
		}, strings.Join(append([]string{name}, features...), ":"))
		if got, err := Parse(text); got != want || err != nil {
			t.Fatalf("Parse(%q) = %v, %v; want %v", text, got, err, want)
		}
	})
}

func TestRefused(t *testing.T) {
	for _, text := range []string{
		"", "gfx", "gfx000", "gfx90", "gfx90g", "gfx10300", "gfxa00", "gfx1a00", "gfx1030gfx1100", "gfx-generic", "gfx9--generic", "sm_80", "polaris12",
		"gfx90a:xnack", "gfx90a:+", "gfx90a:xnack+:xnack+", "gfx90a:cumode+", "gfx1100:xnack-", "gfx900:sramecc+", "gfx900+xnack",
	} {
		if got, err := Parse(text); err == nil {
			t.Errorf("Parse(%q) = %v", text, got)
		}
	}
}

func TestTablesAgree(t *testing.T) {
	var named []string
	for _, p := range Processors() {
		if p.Generic != "" {
			named = append(named, p.Generic)
		}
		if p.Name != SPIRV && !wellFormed(p.Name) {
			t.Errorf("%s is not well formed", p.Name)
		}
	}
	for _, family := range Families() {
		named = append(named, family.Members...)
	}
	for _, row := range pciIDs {
		named = append(named, row.processor)
		if i := slices.IndexFunc(row.devices, func(id uint16) bool { return ByPCI(id) != row.processor }); i >= 0 {
			t.Errorf("PCI id %#x is in two rows", row.devices[i])
		}
	}
	for _, name := range named {
		if _, ok := Lookup(name); !ok {
			t.Errorf("%s is not in the table of processors", name)
		}
	}
}

func TestRunsOn(t *testing.T) {
	gpu := Target{Processor: "gfx906", SRAMECC: On}
	for text, want := range map[string]bool{
		"gfx906": true, "gfx906:sramecc+:xnack-": true, "gfx9-generic": true, SPIRV: true,
		"gfx906:sramecc-": false, "gfx908": false, "gfx9-4-generic": false,
	} {
		if code, err := Parse(text); err != nil || code.RunsOn(gpu) != want {
			t.Errorf("%s on %v: want %v (%v)", text, gpu, want, err)
		}
	}
}

func FuzzParse(f *testing.F) {
	f.Add("GFX90A:xnack-:sramecc+, fiji;gfx11-generic gfx1030gfx1100")
	f.Fuzz(func(t *testing.T, list string) {
		for _, entry := range Split(list) {
			target, err := Parse(entry)
			if again, _ := Parse(target.String()); err == nil && again != target {
				t.Errorf("%q is %v, which reads back as %v", entry, target, again)
			}
			for _, suggested := range Split(Suggest(entry, []string{"gfx90a", "gfx1100"})) {
				if _, err := Parse(suggested); err != nil {
					t.Errorf("for %q, a bad suggestion: %v", entry, err)
				}
			}
		}
	})
}
