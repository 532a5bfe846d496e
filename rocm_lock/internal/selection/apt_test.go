package selection

import (
	"cmp"
	"fmt"
	"math/rand/v2"
	"os"
	"os/exec"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"testing"

	"rules_rocm/internal/fixture/testenv"
)

// randomPackages returns lines for publish. The first package is "app".
func randomPackages(random *rand.Rand, withConflicts bool) string {
	const count = 9
	relation := func() string {
		if random.IntN(7) == 0 {
			return fmt.Sprint("virtual", random.IntN(2))
		}
		return fmt.Sprint("p", 1+random.IntN(count-1), []string{"", "", "", "", "", " (>= 2)", " (<< 2)"}[random.IntN(7)])
	}
	var text strings.Builder
	for i := range count {
		for _, version := range [][]int{{1}, {2}, {1, 2}}[random.IntN(3)] {
			depends := make([]string, random.IntN(3)+max(0, 2-2*i))
			for k := range depends {
				depends[k] = relation() + []string{"", " | " + relation()}[random.IntN(2)]
			}
			fmt.Fprintf(&text, "%s %d; Depends: %s", strings.Replace(fmt.Sprint("p", i), "p0", "app", 1), version, strings.Join(depends, ", "))
			if i > 0 && random.IntN(3) == 0 {
				fmt.Fprint(&text, "; Provides: virtual", random.IntN(2))
			}
			if withConflicts && random.IntN(3) == 0 {
				fmt.Fprint(&text, "; ", []string{"Conflicts", "Breaks"}[random.IntN(2)], ": ", relation())
			}
			text.WriteString("\n")
		}
	}
	return text.String()
}

// aptGet returns what apt would install, in the form of beyondCore, on a machine with no package. It reports false if apt refuses.
func aptGet(t *testing.T, repository string, names ...string) (string, bool) {
	t.Helper()
	cmd := exec.Command("apt-get", append([]string{"-s", "--with-source", repository + "/Packages", "install"}, names...)...)
	settings := repository + "/apt.conf"
	if err := os.WriteFile(settings, fmt.Appendf(nil, "Dir %q; Dir::State::status \"/dev/null\"; APT::Architecture amd64;\n", repository), 0o666); err != nil {
		t.Fatal(err)
	}
	cmd.Env = []string{"APT_CONFIG=" + settings, "PATH=/usr/bin"}
	output, err := cmd.Output()
	var installed []string
	for _, match := range regexp.MustCompile(`(?m)^Inst (\S+) \((\S+)`).FindAllStringSubmatch(string(output), -1) {
		installed = append(installed, match[1]+"="+match[2])
	}
	slices.Sort(installed)
	return strings.Join(installed, " "), err == nil
}

// Apt gives up on some requests that can be met, and chooses among equal providers by their places in its cache. So every
// lock must be a set that apt accepts as complete, there must be a lock whenever apt finds a set, and most must be the same.
func TestAgainstApt(t *testing.T) {
	testenv.Need(t, testenv.ROCm) // and so Debian
	rounds, _ := strconv.Atoi(cmp.Or(os.Getenv("RULES_ROCM_APT_ROUNDS"), "60"))
	solved, equal := 0, 0
	for seed := range uint64(rounds) {
		lines := randomPackages(rand.New(rand.NewPCG(seed, 0)), seed%2 == 0)
		dir := publish(t, debianCore+lines)
		want, isSolved := aptGet(t, dir, "app")
		toolkit, err := Choose(readIndexes(t, dir), Request{ExtraPackages: []string{"app"}, Architecture: "amd64"})
		if err != nil {
			if isSolved {
				t.Errorf("apt finds %s, and we say: %v\n%s", want, err, lines)
			}
			continue
		}
		got := beyondCore(toolkit)
		if completed, _ := aptGet(t, dir, strings.Fields(got)...); completed != got {
			t.Errorf("we choose %s, and apt makes %q of that\n%s", got, completed, lines)
		}
		if isSolved {
			solved++
		}
		if got == want {
			equal++
		} else if isSolved {
			t.Logf("seed %d: apt chooses %s, and we %s\n%s", seed, want, got, lines)
		}
	}
	t.Logf("apt solves %d of %d, and chooses the same in %d", solved, rounds, equal)
	if solved*5 < rounds || equal*10 < solved*9 {
		t.Error("that is too few")
	}
}
