package main

import (
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"rules_rocm/internal/fixture"
	"rules_rocm/internal/format/words"
)

// pages returns the text of each page of the manual, by its path.
func pages(t *testing.T) map[string]string {
	t.Helper()
	texts := map[string]string{}
	for _, pattern := range []string{"*.md", "docs/*.md", "examples/*.md"} {
		paths, err := filepath.Glob(filepath.Join(fixture.Root(t), pattern))
		if err != nil {
			t.Fatal(err)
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

// TestSamplesAreTrue runs each sample command that reads a machine in testdata, and compares its output
// with the page, ignoring line breaks. It skips a sample that ends in "...". The tutorial has a test of its own, in tools/manual.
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

var (
	codeBlock       = regexp.MustCompile("(?ms)^```.*?^```$")
	heading         = regexp.MustCompile(`(?m)^#+ (.*)$`)
	notInAnAnchor   = regexp.MustCompile(`[^\w -]`)
	linkInTheManual = regexp.MustCompile(`\]\(([^):#]*)(?:#([^)]*))?\)`) // A colon would make it a URL.
)

// anchors returns the anchor that GitHub gives each heading of a page.
func anchors(page string) []string {
	var list []string
	for _, match := range heading.FindAllStringSubmatch(codeBlock.ReplaceAllString(page, ""), -1) {
		list = append(list, strings.ReplaceAll(notInAnAnchor.ReplaceAllString(strings.ToLower(match[1]), ""), " ", "-"))
	}
	return list
}

func TestEveryLinkAndAnchorResolves(t *testing.T) {
	all := pages(t)
	// Under Bazel, the runfiles hold the pages but not the source files that they link to.
	hasWholeCheckout := os.Getenv("TEST_WORKSPACE") == ""
	for page, text := range all {
		for _, match := range linkInTheManual.FindAllStringSubmatch(text, -1) {
			link, file, anchor := match[0][1:], match[1], match[2]
			target := page
			if file != "" {
				target = filepath.Join(filepath.Dir(page), file)
			}
			if _, err := os.Stat(target); err != nil && hasWholeCheckout {
				t.Errorf("%s: the link %s leads to no file", page, link)
			} else if anchor != "" && !slices.Contains(anchors(all[target]), anchor) {
				t.Errorf("%s: the link %s leads to no heading", page, link)
			}
		}
	}
}

func TestTheReadmeListsEveryPage(t *testing.T) {
	all, root := pages(t), fixture.Root(t)
	readme := all[filepath.Join(root, "README.md")]
	for page := range all {
		if name := filepath.Base(page); filepath.Dir(page) == filepath.Join(root, "docs") && !strings.Contains(readme, "(docs/"+name+")") {
			t.Errorf("README.md has no link to docs/%s", name)
		}
	}
}

// TestEveryPageHasASampleThatRuns checks that each block which names the file that CI runs it in has only lines of that file.
func TestEveryPageHasASampleThatRuns(t *testing.T) {
	if os.Getenv("TEST_WORKSPACE") != "" {
		t.Skip("needs the whole checkout")
	}
	quoted := regexp.MustCompile("(?ms)^<!-- CI runs this in (\\S+) -->\n```\\w*\n(.*?)^```")
	for page, text := range pages(t) {
		matches := quoted.FindAllStringSubmatch(text, -1)
		if filepath.Base(filepath.Dir(page)) == "docs" && filepath.Base(page) != "api.md" && matches == nil && !strings.Contains(text, "```console") {
			t.Errorf("%s has no sample that CI runs", page)
		}
		for _, match := range matches {
			source, err := os.ReadFile(filepath.Join(fixture.Root(t), match[1]))
			for line := range strings.Lines(match[2]) {
				if err != nil || !strings.Contains(string(source), line) {
					t.Errorf("%s: %s lacks the line %q (%v)", page, match[1], line, err)
				}
			}
		}
	}
}
