package e2e

import (
	"fmt"
	"os"
	"testing"

	"rules_rocm/internal/fixture/testenv"
	"rules_rocm/tools/internal/offline"
)

// flavors holds what a script's "# bazel:" line can name.
var flavors = map[string]offline.Flavor{
	"6/workspace": {Major: 6, Mode: offline.Workspace},
	"6/bzlmod":    {Major: 6, Mode: offline.Bzlmod},
	"7/workspace": {Major: 7, Mode: offline.Workspace},
	"7/bzlmod":    {Major: 7, Mode: offline.Bzlmod},
	"8/bzlmod":    {Major: 8, Mode: offline.Bzlmod},
	"9/bzlmod":    {Major: 9, Mode: offline.Bzlmod},
}

// A bazel adds the script commands and conditions to an offline Bazel.
type bazel struct{ *offline.Bazel }

// needBazel skips or fails a test on a machine that cannot run a flavor.
func needBazel(t *testing.T, f offline.Flavor) {
	t.Helper()
	if testing.Short() {
		t.Skip("it starts Bazel")
	}
	for _, tool := range []testenv.Tool{testenv.Bazel(f.Major), testenv.Skylib, testenv.RulesCC} {
		testenv.Need(t, tool)
	}
}

func newBazel(t *testing.T, f offline.Flavor) *bazel {
	t.Helper()
	needBazel(t, f)
	return newBazelIn(t, f, t.TempDir())
}

func newBazelIn(t *testing.T, f offline.Flavor, dir string) *bazel {
	t.Helper()
	b, err := offline.New(f, dir)
	check(t, err)
	if dir := os.Getenv("RULES_ROCM_RULES_CC"); dir != "" && f.Major >= 8 {
		b.Sources["rules_cc"] = dir
	}
	return &bazel{b}
}

// condition evaluates a script's [name].
func (b *bazel) condition(name string) (bool, error) {
	switch name {
	case "bazel6", "bazel7", "bazel8", "bazel9":
		return name == fmt.Sprintf("bazel%d", b.Major), nil
	case string(offline.Workspace), string(offline.Bzlmod):
		return offline.Mode(name) == b.Mode, nil
	case "cc":
		return b.Major < 9 || b.Sources["rules_cc"] != "", nil
	}
	return false, fmt.Errorf("unknown condition %q", name)
}
