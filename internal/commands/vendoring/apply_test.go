package vendoring

import (
	"errors"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"golang.org/x/sys/unix"
)

func upstreamTree() texts {
	return texts{
		"WORKSPACE": "load(':repos.bzl', 'repos')\nrepos()\n",
		"repos.bzl": "load('//third_party/gpus:rocm_configure.bzl', 'rocm_configure')\ndef repos():\n  rocm_configure(name = 'local_config_rocm')\n",
		"rbe.bzl":   "load('//third_party/gpus:rocm_configure.bzl', 'remote_rocm_configure')\n",
	}
}

func copyOf(files texts) texts {
	files = maps.Clone(files)
	maps.DeleteFunc(files, func(name, _ string) bool { return !strings.HasPrefix(name, defaultInto) })
	return files
}

// TestInterrupted stops after each step in turn, as a kill would.
func TestInterrupted(t *testing.T) {
	cannotSwap := func(_, _ string) error { return errors.ErrUnsupported }
	for _, tc := range []struct {
		name            string
		upgrade, atomic bool
		swap            func(a, b string) error
	}{
		{"first run", false, true, exchange},
		{"upgrade", true, true, exchange},
		{"upgrade file by file", true, false, cannotSwap},
	} {
		t.Run(tc.name, func(t *testing.T) {
			start := func() string {
				dir := writeTree(t, t.TempDir(), upstreamTree())
				if tc.upgrade {
					install(t, release(dir, "1"))
					writeTree(t, dir, texts{defaultInto + "/OWNERS": "ours\n"})
				}
				return dir
			}
			dir := start()
			before := readBack(t, dir, "")
			count := len(plan(t, release(dir, "2")).steps(tc.swap))
			install(t, release(dir, "2"))
			after := readBack(t, dir, "")

			for done := range count + 1 {
				dir := start()
				for _, run := range plan(t, release(dir, "2")).steps(tc.swap)[:done] {
					check(t, run())
				}
				if err := checkWhole(readBack(t, dir, stagingDir), before, after, tc.atomic); err != nil {
					t.Fatalf("after %d of %d steps: %v", done, count, err)
				}
				install(t, release(dir, "2"))
				wantTexts(t, readBack(t, dir, ""), after)
			}
		})
	}
}

func checkWhole(now, before, after texts, atomic bool) error {
	for name, text := range now {
		if text != before[name] && text != after[name] {
			return fmt.Errorf("%s is neither old nor new", name)
		}
		if strings.Contains(text, "//"+defaultInto) && len(copyOf(now)) == 0 {
			return fmt.Errorf("%s refers to a copy that is not there", name)
		}
	}
	for name := range before {
		_, stays := after[name]
		if _, present := now[name]; stays && !present {
			return fmt.Errorf("%s is gone", name)
		}
	}
	if atomic && !maps.Equal(copyOf(now), copyOf(before)) && !maps.Equal(copyOf(now), copyOf(after)) {
		return errors.New("the copy mixes two versions")
	}
	return nil
}

func TestFailureLeavesNothing(t *testing.T) {
	dir := writeTree(t, t.TempDir(), upstreamTree())
	o := release(dir, "1")
	o.Files["z"+strings.Repeat("-too-long", 40)] = nil
	wantError(t, plan(t, o).Apply(), "the tree is still consistent")
	wantTexts(t, readBack(t, dir, ""), upstreamTree())
}

func TestWrittenSincePlan(t *testing.T) {
	for _, name := range []string{"repos.bzl", defaultInto + "/LICENSE"} {
		dir := writeTree(t, t.TempDir(), upstreamTree())
		install(t, release(dir, "1"))
		o := release(dir, "2")
		o.Compat = "2026"
		c := plan(t, o)
		want := readBack(t, writeTree(t, dir, texts{name: "# just saved\n"}), "")
		wantError(t, c.Apply(), "changed while the update was being planned")
		wantTexts(t, readBack(t, dir, ""), want)
	}
}

func TestOneWriterAtATime(t *testing.T) {
	dir := writeTree(t, t.TempDir(), upstreamTree())
	other, err := os.Open(dir)
	check(t, err)
	check(t, unix.Flock(int(other.Fd()), unix.LOCK_EX))
	wantError(t, plan(t, release(dir, "1")).Apply(), "another rocm_config vendor")
	check(t, other.Close())
	install(t, release(dir, "1"))
}

func TestEditKeepsMode(t *testing.T) {
	dir := writeTree(t, t.TempDir(), upstreamTree())
	name := filepath.Join(dir, "repos.bzl")
	check(t, os.Chmod(name, 0o750))
	install(t, release(dir, "1"))
	info, err := os.Stat(name)
	check(t, err)
	if info.Mode() != 0o750 {
		t.Errorf("mode = %v, want 0750", info.Mode())
	}
}

func TestBinariesLiveAsLongAsTheirSources(t *testing.T) {
	dir := writeTree(t, t.TempDir(), upstreamTree())
	binaries := texts{"linux_amd64/rocm_config": "one", "linux_arm64/rocm_config": "other"}
	for name, text := range binaries {
		o := release(dir, "1")
		o.Files[prebuiltDir+name] = []byte(text)
		install(t, o)
	}
	install(t, release(dir, "1"))
	prebuilt := filepath.Join(dir, defaultInto, prebuiltDir)
	wantTexts(t, readBack(t, prebuilt, ""), binaries)

	summary := install(t, release(dir, "2")).Summary()
	if _, err := os.Stat(prebuilt); err == nil || strings.Count(summary, "was built from other sources") != 2 {
		t.Errorf("an upgrade kept the old binaries, or did not say that it removed them:\n%s", summary)
	}
}
