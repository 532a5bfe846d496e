package e2e

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"rules_rocm/tools/internal/offline"
	"rules_rocm/tools/internal/testenv"
)

var (
	commandsRecord  = record{"commands", "The commands of rocm_config, and each with a flag that it takes."}
	variablesRecord = record{"variables", "The environment variables."}
	findingsRecord  = record{"findings", "The codes of findings."}
	keysRecord      = record{"keys", "A command, and a key, constant or macro that it prints for the sample workstation."}
	fileKeysRecord  = record{"keys-of-files", "The keys that \"doctor --json FILE\" prints for a real library."}
)

// The values that flags are tried with. Any other flag that takes a value is given "x".
var (
	// flagChoices lists the flags of which every value is a name of its own.
	flagChoices = map[string][]string{"format": {"bzl", "header", "json", "legacy", "summary"}, "compat": {"2025", "2026", "tf2.15"}}
	flagSamples = map[string]string{"rocm-path": "/opt/rocm", "rocm-version": "6.4.1", "setenv": "A=1", "sysfs": "/sys", "target": "gfx90a", "targets": "gfx90a"}
)

const exitBadUsage = 2

func (s checkoutUnderTest) guardCommand(t *testing.T) {
	commandsRecord.guard(t, findByTrying(func() []string { return s.commandCandidates(t) }, func(line string) error { return s.tryCommand(t, line) }))
	variablesRecord.guard(t, findInList(func() []string { return s.tableNames(t, "docs/variables.md", "rocm_config/internal/tables/envvar") }))
	findingsRecord.guard(t, findInList(func() []string { return s.tableNames(t, "docs/findings.md", "rocm_config/internal/tables/finding") }))
	keysRecord.guard(t, findInList(func() []string { return s.keys(t) }))
	t.Run("files", func(t *testing.T) {
		library := filepath.Join(testenv.Need(t, testenv.ROCm), "lib/x86_64-linux-gnu/librocrand.so")
		sysfs := t.TempDir()
		check(t, exec.Command(filepath.Join(checkout, "testdata/installs/gpus.sh"), sysfs, "100300").Run())
		fileKeysRecord.guard(t, findInList(func() []string {
			keys := jsonKeys(t, s.output(t, "doctor", "--json", "--sysfs", sysfs, library))
			return slices.DeleteFunc(keys, func(key string) bool { return !strings.HasPrefix(key, ".files") })
		}))
	})
}

func sampleMachine() string {
	return "--root=" + filepath.Join(checkout, "testdata/machines/workstation.txtar")
}

// run runs the checkout's binary in an empty Bazel workspace, with no variables.
func (s checkoutUnderTest) run(t *testing.T, args ...string) (stdout, stderr string, status int) {
	t.Helper()
	var out, errOut bytes.Buffer
	cmd := exec.CommandContext(t.Context(), s.binary, args...)
	cmd.Dir, cmd.Env, cmd.Stdout, cmd.Stderr = t.TempDir(), []string{}, &out, &errOut
	check(t, offline.WriteFile(filepath.Join(cmd.Dir, "WORKSPACE"), ""))
	err := cmd.Run()
	if _, exited := errors.AsType[*exec.ExitError](err); !exited {
		check(t, err)
	}
	return out.String(), errOut.String(), cmd.ProcessState.ExitCode()
}

func (s checkoutUnderTest) output(t *testing.T, args ...string) string {
	t.Helper()
	stdout, stderr, status := s.run(t, args...)
	if status != 0 {
		t.Errorf("rocm_config %s: exit status %d\n%s", strings.Join(args, " "), status, stderr)
	}
	return stdout
}

func (s checkoutUnderTest) version(t *testing.T) string {
	t.Helper()
	return strings.TrimSpace(strings.TrimPrefix(s.output(t, "version"), "rocm_config "))
}

// commandCandidates pairs each command of the help with each flag. Some flags are not in the help,
// so every word that the command line's sources quote is tried as one.
func (s checkoutUnderTest) commandCandidates(t *testing.T) []string {
	t.Helper()
	parses := func(flag string) bool {
		_, _, status := s.run(t, "--help", flag)
		return status == 0
	}
	var flags []string
	for _, word := range sortedSet(matches(`"([a-z][a-z-]*)"`, s.sources(t, "rocm_config/internal/cli", ".go")...)) {
		switch flag := "--" + word; {
		case parses(flag):
			flags = append(flags, flag)
		case flagChoices[word] != nil:
			for _, value := range flagChoices[word] {
				flags = append(flags, flag+"="+value)
			}
		case flagSamples[word] != "":
			flags = append(flags, flag+"="+flagSamples[word])
		case parses(flag + "=x"):
			flags = append(flags, flag+"=x")
		}
	}
	var candidates []string
	for _, command := range matches(`(?m)^  ([a-z]+) `, s.output(t, "help")) {
		candidates = append(candidates, command)
		for _, flag := range flags {
			candidates = append(candidates, command+" "+flag)
		}
	}
	return candidates
}

// tryCommand runs a line of the record. It need not succeed, but it must not be bad usage.
func (s checkoutUnderTest) tryCommand(t *testing.T, line string) error {
	t.Helper()
	words := strings.Fields(line)
	operands := map[string][]string{"cc": {"-c", "a.cc"}, "vendor": {"."}}[words[0]]
	args := slices.Concat(words[1:], words[:1], operands)
	if words[0] != "vendor" { // It looks at no machine.
		args = slices.Insert(args, 0, sampleMachine())
	}
	_, stderr, status := s.run(t, args...)
	flag, _, _ := strings.Cut(strings.TrimPrefix(words[len(words)-1], "--"), "=")
	if status == exitBadUsage || status != 0 && flagChoices[flag] != nil {
		return fmt.Errorf("exit status %d: %s", status, stderr)
	}
	return nil
}

// tableNames returns the names that both head a row in a page of the manual and are strings in a Go package.
func (s checkoutUnderTest) tableNames(t *testing.T, page, pkg string) []string {
	t.Helper()
	quoted := matches(`"([\w-]+)"`, s.sources(t, pkg, ".go")...)
	rows := matches("(?m)^\\| `([\\w-]+)` \\|", readFile(t, filepath.Join(s.dir, page)))
	return slices.DeleteFunc(rows, func(name string) bool { return !slices.Contains(quoted, name) })
}

// keys returns the names in each output that is meant for programs.
func (s checkoutUnderTest) keys(t *testing.T) []string {
	t.Helper()
	ofJSON := func(text string) []string { return jsonKeys(t, text) }
	by := func(pattern string) func(string) []string {
		return func(text string) []string { return matches(pattern, text) }
	}
	var keys []string
	for command, names := range map[string]func(string) []string{
		"configure":               ofJSON,
		"doctor --json --compile": ofJSON,
		"show --format=bzl":       by(`(?m)^(\w+) = `),
		"show --format=header":    by(`(?m)^#define (\w+) `),
		"show --format=json":      ofJSON,
		"show --format=legacy":    by(`(?m)^(\w+): `),
	} {
		for _, name := range names(s.output(t, append(strings.Fields(command), sampleMachine())...)) {
			keys = append(keys, command+" "+name)
		}
	}
	return keys
}

// jsonKeys returns the path of each key, as jq writes it.
func jsonKeys(t *testing.T, text string) []string {
	t.Helper()
	var document any
	check(t, json.Unmarshal([]byte(text), &document))
	var keys []string
	var walk func(path string, value any)
	walk = func(path string, value any) {
		switch value := value.(type) {
		case []any:
			for _, element := range value {
				walk(path+"[]", element)
			}
		case map[string]any:
			if path == ".files" || path == ".links" {
				return // The keys of these are paths inside the generated repository.
			}
			for key, member := range value {
				keys = append(keys, path+"."+key)
				walk(path+"."+key, member)
			}
		}
	}
	walk("", document)
	return keys
}

// matches returns the first group of each match in the texts.
func matches(pattern string, texts ...string) []string {
	var groups []string
	for _, match := range regexp.MustCompile(pattern).FindAllStringSubmatch(strings.Join(texts, "\n"), -1) {
		groups = append(groups, match[1])
	}
	return groups
}
