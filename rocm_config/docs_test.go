package main

import (
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"rules_rocm/rocm_config/internal/fixture"
	"rules_rocm/rocm_config/internal/format/words"
)

// pages returns the text of each page of the manual, by its path.
func pages(t *testing.T) map[string]string {
	t.Helper()
	texts := map[string]string{}
	for _, pattern := range []string{"*.md", "docs/*.md"} {
		paths, err := filepath.Glob(filepath.Join(fixture.Root(t), pattern))
		if err != nil || len(paths) == 0 {
			t.Fatalf("no %s: %v", pattern, err)
		}
		for _, path := range paths {
			text, err := os.ReadFile(path)
			if err != nil {
				t.Fatal(err)
			}
			texts[path] = string(text)
		}
	}
	return texts
}

// Every sample that names its machine and is shown whole is run. Where its lines break is not compared.
func TestSamplesAreTrue(t *testing.T) {
	sample := regexp.MustCompile("(?ms)^```console\n\\$ (?:go run \\./)?(rocm_config [^\n]*--root testdata/[^\n]*)\n(.*?)^```")
	count := 0
	for page, text := range pages(t) {
		for _, match := range sample.FindAllStringSubmatch(text, -1) {
			if strings.HasSuffix(match[2], "\n...\n") {
				continue
			}
			count++
			args, err := words.Split(match[1])
			if err != nil {
				t.Fatal(err)
			}
			cmd := exec.Command(args[0], args[1:]...)
			cmd.Dir = fixture.Root(t)
			if got, err := cmd.CombinedOutput(); !slices.Equal(strings.Fields(string(got)), strings.Fields(match[2])) {
				t.Errorf("%s: %s prints (%v):\n%s", page, match[1], err, got)
			}
		}
	}
	if count < 5 {
		t.Errorf("only %d samples were found", count)
	}
}

func TestLinksBetweenPagesLeadSomewhere(t *testing.T) {
	all := pages(t)
	for page, text := range all {
		for _, link := range regexp.MustCompile(`\]\(([\w./-]*\.md)?(?:#([\w-]+))?\)`).FindAllStringSubmatch(text, -1) {
			target := text
			if link[1] != "" {
				target = all[filepath.Join(filepath.Dir(page), link[1])]
			}
			heading := regexp.MustCompile(`(?im)^#+ ` + strings.ReplaceAll(link[2], "-", `[ -]`))
			if !heading.MatchString(target) {
				t.Errorf("%s: %s leads nowhere", page, link[0][1:])
			}
		}
	}
}
