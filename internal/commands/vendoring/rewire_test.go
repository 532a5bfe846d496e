package vendoring

import (
	"maps"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"golang.org/x/tools/txtar"

	"rules_rocm/internal/facts/xlatree"
	"rules_rocm/internal/fixture"
	"rules_rocm/internal/policy/config"
)

// A rewireCase is one directory of testdata/vendor_edits.txtar, which explains the names.
type rewireCase struct {
	before, after   texts
	compat, problem string
	note            string
}

func readRewireCases(t *testing.T) map[string]*rewireCase {
	t.Helper()
	archive, err := txtar.ParseFile(fixture.Path(t, "vendor_edits.txtar"))
	check(t, err)
	cases := make(map[string]*rewireCase)
	for _, file := range archive.Files {
		caseName, name, _ := strings.Cut(file.Name, "/")
		if cases[caseName] == nil {
			cases[caseName] = &rewireCase{before: texts{}, after: texts{}}
		}
		tc, text := cases[caseName], string(file.Data)
		switch edited, isResult := strings.CutSuffix(name, " after"); {
		case name == "COMPAT":
			tc.compat = strings.TrimSpace(text)
		case name == "ERROR":
			tc.problem = strings.TrimSpace(text)
		case name == "NOTE":
			tc.note = strings.TrimSpace(text)
		case isResult:
			tc.after[edited] = text
		default:
			tc.before[name] = text
		}
	}
	return cases
}

// run vendors into the case's tree, with each file passed through respell, and returns the tree's own files.
func (tc *rewireCase) run(t *testing.T, respell func(string) string) texts {
	t.Helper()
	dir := writeTree(t, t.TempDir(), mapTexts(tc.before, respell))
	o := release(dir, "1")
	o.Compat = tc.compat
	if tc.problem != "" {
		_, err := Plan(o)
		wantError(t, err, tc.problem)
	} else if notes := strings.Join(install(t, o).notes, "\n"); !strings.Contains(notes, tc.note) || tc.note == "" && notes != "" {
		t.Errorf("notes = %q, want %q", notes, tc.note)
	}
	return readBack(t, dir, defaultInto)
}

func mapTexts(files texts, f func(string) string) texts {
	mapped := texts{}
	for name, text := range files {
		mapped[name] = f(text)
	}
	return mapped
}

func TestRewire(t *testing.T) {
	same := func(text string) string { return text }
	toCRLF := strings.NewReplacer("\n", "\r\n").Replace
	for name, tc := range readRewireCases(t) {
		want := maps.Clone(tc.before)
		maps.Copy(want, tc.after)
		t.Run(name, func(t *testing.T) { wantTexts(t, tc.run(t, same), want) })
		t.Run(name+" with CRLF", func(t *testing.T) {
			got := tc.run(t, toCRLF)
			for name, text := range want {
				if tc.before[name] != "" {
					text = toCRLF(text)
				}
				wantTexts(t, texts{name: got[name]}, texts{name: text})
			}
		})
		t.Run(name+" with a byte-order mark", func(t *testing.T) {
			got := tc.run(t, func(text string) string { return byteOrderMark + text })
			for name, text := range want {
				if _, existed := tc.before[name]; existed {
					text = byteOrderMark + text
				}
				wantTexts(t, texts{name: got[name]}, texts{name: text})
			}
		})
		t.Run(name+" with no final newline", func(t *testing.T) {
			tc.run(t, func(text string) string { return strings.TrimSuffix(text, "\n") })
		})
	}
}

func TestEveryGenerationIsRecognized(t *testing.T) {
	templates := map[string]string{
		"":       "",
		"tf2.15": "def if_rocm(if_true):",
		"2025":   "def if_gpu_is_configured(if_true):",
		"2026":   "def if_gpu_is_configured(if_true):\ndef is_rocm_configured():",
	}
	for _, generation := range config.CompatPresets() {
		for _, root := range []string{"", "third_party/xla/"} {
			tree := &tree{dir: writeTree(t, t.TempDir(), texts{root + xlatree.DefsFile: templates[generation.Name]})}
			if got, certain := tree.guessCompat(); got != generation.Name || !certain {
				t.Errorf("a tree of generation %q under %q: got %q, certain = %t", generation.Name, root, got, certain)
			}
		}
	}
}

func TestLinkIsNotEdited(t *testing.T) {
	dir := writeTree(t, t.TempDir(), texts{"shared": ""})
	check(t, os.Symlink("shared", filepath.Join(dir, "WORKSPACE")))
	_, err := Plan(release(dir, "1"))
	wantError(t, err, "WORKSPACE needs an edit but is a symbolic link")
}
