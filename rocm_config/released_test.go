package main

import (
	"encoding/json"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"rules_rocm/internal/fixture"
	"rules_rocm/internal/tables/envvar"
)

// The tests in this file keep what the manual of the last release shows. testdata/bazel/released_names.txtar does so for Bazel.

func releasedNames(t *testing.T, list string) []string {
	t.Helper()
	text, err := os.ReadFile(fixture.Path(t, "released/"+list+".txt"))
	if err != nil {
		t.Fatal(err)
	}
	return strings.Split(strings.TrimSpace(string(text)), "\n")[1:]
}

// runOnWorkstation runs the program in an empty workspace, and returns its output and its exit status.
func runOnWorkstation(t *testing.T, line string) (string, int) {
	t.Helper()
	args := strings.Fields(line)
	if !slices.Contains(args, "vendor") {
		args = slices.Insert(args, 0, "--root="+fixture.Path(t, "machines/workstation.txtar"))
	}
	cmd := exec.Command("rocm_config", args...)
	cmd.Dir = t.TempDir()
	if err := os.WriteFile(filepath.Join(cmd.Dir, "WORKSPACE"), nil, 0o666); err != nil {
		t.Fatal(err)
	}
	output, _ := cmd.Output()
	return string(output), cmd.ProcessState.ExitCode()
}

func TestReleasedCommands(t *testing.T) {
	for _, line := range releasedNames(t, "commands") {
		if _, status := runOnWorkstation(t, line); status != 0 && status != 1 {
			t.Errorf("rocm_config %s: exit status %d", line, status)
		}
	}
}

func TestReleasedKeys(t *testing.T) {
	printed := map[string][]string{}
	for _, line := range releasedNames(t, "keys") {
		cut := strings.LastIndex(line, " ")
		command, key := line[:cut], line[cut+1:]
		if printed[command] == nil {
			output, _ := runOnWorkstation(t, command)
			printed[command] = keysIn(output)
		}
		if !slices.Contains(printed[command], key) {
			t.Errorf("rocm_config %s no longer prints %s", command, key)
		}
	}
}

// keysIn returns the paths of the keys of JSON, as jq writes them, or else the name that each line defines.
func keysIn(output string) []string {
	var keys []string
	var walk func(path string, value any)
	walk = func(path string, value any) {
		switch value := value.(type) {
		case []any:
			for _, element := range value {
				walk(path+"[]", element)
			}
		case map[string]any:
			for key, member := range value {
				keys = append(keys, path+"."+key)
				walk(path+"."+key, member)
			}
		}
	}
	var document any
	if json.Unmarshal([]byte(output), &document) == nil {
		walk("", document)
	}
	for _, match := range regexp.MustCompile(`(?m)^(?:#define )?(\w+)[ :]`).FindAllStringSubmatch(output, -1) {
		keys = append(keys, match[1])
	}
	return keys
}

// A name in a table shows nothing, so each released variable must also be one that some script sets.
func TestReleasedVariablesAreTested(t *testing.T) {
	var scripts []byte
	for _, pattern := range []string{"cli/*/*.txtar", "bazel/*.txtar", "real/*.txtar", "machines/*.txtar"} {
		names, _ := filepath.Glob(fixture.Path(t, pattern)) // The patterns are well formed.
		for _, name := range names {
			text, err := os.ReadFile(name)
			if err != nil {
				t.Fatal(err)
			}
			scripts = append(scripts, text...)
		}
	}
	for _, name := range releasedNames(t, "variables") {
		isInTable := slices.ContainsFunc(envvar.All(), func(v envvar.Variable) bool { return string(v.Name) == name })
		if !isInTable || !regexp.MustCompile(`env\b.*\b`+name+`[= ]`).Match(scripts) {
			t.Errorf("the variable %s is not in the table, or no script sets it", name)
		}
	}
}

// A test of the package finding ties that page to the codes in the program.
func TestReleasedFindingsKeepTheirCodes(t *testing.T) {
	page, err := os.ReadFile(filepath.Join(fixture.Root(t), "docs/troubleshooting.md"))
	if err != nil {
		t.Fatal(err)
	}
	for _, code := range releasedNames(t, "findings") {
		if !strings.Contains(string(page), "| `"+code+"` |") {
			t.Errorf("the finding %s is gone", code)
		}
	}
}
