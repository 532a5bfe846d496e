package config_test

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"text/tabwriter"

	"github.com/google/go-cmp/cmp"

	"rules_rocm/internal/facts/origin"
	"rules_rocm/internal/fixture"
	"rules_rocm/internal/output/render"
	"rules_rocm/internal/policy/config"
	"rules_rocm/internal/tables/finding"
)

const (
	goldenHead = `# What is found in each install-*.txtar beside this file. R is the root. The values are model-labelled.
# To rewrite it: UPDATE=1 go test ./internal/policy/config -run TestLayouts$
`
)

var needInstall = config.Need{Versions: config.AllVersions, Libraries: true, Bitcode: true, Compilers: true}

func layouts(t *testing.T) []string {
	t.Helper()
	files, err := filepath.Glob(fixture.Path(t, "machines/install-*.txtar"))
	if len(files) == 0 {
		t.Fatal("no layouts: ", err)
	}
	return files
}

func layoutName(file string) string {
	return strings.TrimPrefix(strings.TrimSuffix(filepath.Base(file), ".txtar"), "install-")
}

// describe returns an install's rows of the table. Without binaries, it leaves out what only their
// content tells: the bitcode's producer, and so which of several compilers fits it.
func describe(c *config.Config, binaries bool) string {
	if c.Install == nil {
		return fmt.Sprintln(c.Findings)
	}
	var rows strings.Builder
	release := render.Origin(c.Release.From)
	if c.Release.Derived() {
		release = "derived from " + release
	}
	fmt.Fprintf(&rows, "  ROCm\t%d\t%s\n", c.Release.Number, release)
	for _, part := range c.Components {
		if part.Found.Exists() || part.Library.Exists() {
			library := strings.TrimSpace(part.Library.Path + " " + part.Library.Soname)
			fmt.Fprintf(&rows, "  %s\t%d\t%s\t%s\n", part.Name, part.Number, part.Found.From, library)
		}
	}
	if b := c.Bitcode; b != nil && binaries {
		fmt.Fprintf(&rows, "  bitcode\t%d\t%s/*%s\n", b.LLVM(), b.Dir, b.Suffix)
	} else if b != nil {
		fmt.Fprintf(&rows, "  bitcode\t%s/*%s\n", b.Dir, b.Suffix)
	}
	if c.Clang != nil && binaries {
		fmt.Fprintf(&rows, "  clang\t%d\t%s\n", c.Clang.Major, c.Clang.Path)
	}
	for _, f := range c.Findings.Only(finding.Error, finding.Warning) {
		fmt.Fprintf(&rows, "  %s\t\t%s\n", f.Severity, f.Code)
	}
	return "R = " + c.Install.Root() + "\n" + strings.ReplaceAll(rows.String(), c.Install.Root()+"/", "R/")
}

func TestLayouts(t *testing.T) {
	var got strings.Builder
	table := tabwriter.NewWriter(&got, 0, 0, 2, ' ', 0)
	fmt.Fprint(table, goldenHead)
	for _, file := range layouts(t) {
		c := config.Resolve(open(t, file), config.Request{}, needInstall)
		fmt.Fprintf(table, "\n%s: %s", layoutName(file), describe(c, true))
	}
	check(t, table.Flush())

	golden := fixture.Path(t, "machines/installs.golden")
	if os.Getenv("UPDATE") == "1" {
		check(t, os.WriteFile(golden, []byte(got.String()), 0o666))
	}
	want, err := os.ReadFile(golden)
	check(t, err)
	if diff := cmp.Diff(string(want), got.String()); diff != "" {
		t.Errorf("%s (-want +got):\n%s", golden, diff)
	}
}

// A directory gives the same results as the snapshot that it was made from, although its binaries are empty.
func TestLayoutsOnDisk(t *testing.T) {
	for _, file := range layouts(t) {
		recorded := config.Resolve(open(t, file), config.Request{}, needInstall)
		want := describe(recorded, false)
		t.Run(layoutName(file)+"/root", func(t *testing.T) {
			dir := t.TempDir()
			unpack(t, file, dir, "")
			c := config.Resolve(open(t, dir), config.Request{}, needInstall)
			if diff := cmp.Diff(want, describe(c, false)); diff != "" {
				t.Errorf("(-snapshot +directory):\n%s", diff)
			}
		})
		t.Run(layoutName(file)+"/rocm-path", func(t *testing.T) {
			dir, err := filepath.EvalSymlinks(t.TempDir())
			check(t, err)
			unpack(t, file, dir, dir)
			request := config.Request{ROCmPath: config.UserValue{Value: dir + recorded.Install.Root(), By: origin.Flag("rocm-path")}}
			c := config.Resolve(open(t, ""), request, needInstall)
			if diff := cmp.Diff(want, strings.ReplaceAll(describe(c, false), dir, "")); diff != "" {
				t.Errorf("(-snapshot +directory):\n%s", diff)
			}
		})
	}
}
