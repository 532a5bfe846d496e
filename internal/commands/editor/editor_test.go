package editor

import (
	"encoding/json"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
)

func TestOnlyPathsAreRelocated(t *testing.T) {
	r := relocation{"/work", "/base/execroot/_main"}
	for word, want := range map[string]string{
		"external/a/include":          "/base/external/a/include",
		"-Ibazel-out/k8/bin":          "-I/base/execroot/_main/bazel-out/k8/bin",
		"-isystem./external/a":        "-isystem/base/external/a",
		"--rocm-path=external/a/rocm": "--rocm-path=/base/external/a/rocm",
		"--include=external/a.h":      "--include=/base/external/a.h",
		"-Iexternals":                 "-Iexternals",
		"-Isrc/external/a":            "-Isrc/external/a",
		"-DWHERE=external/a":          "-DWHERE=external/a",
		"-fvisibility=external":       "-fvisibility=external",
		"/usr/external/a":             "/usr/external/a",
	} {
		if got := r.argument(word); got != want {
			t.Errorf("%s becomes %s, want %s", word, got, want)
		}
	}
}

func TestNegativePatternsFollowTheOptions(t *testing.T) {
	for _, test := range []struct{ args, wantBefore, wantAfter string }{
		{"-c opt --bazel=b //... -//x/... --config=rocm //x:y", "b build -c opt //... --config=rocm", "-//x/... //x:y"},
		{"//... -//x/... -c opt -k -s- x:y", "bazel build //... -c opt -k -s-", "-//x/... x:y"},
		{"//... -//x/... --config rocm --keep_going //x:y", "bazel build //... --config rocm --keep_going", "-//x/... //x:y"},
		{"... -legacy/... -:old", "bazel build ...", "-legacy/... -:old"},
		{"--copt -Iinclude/x --keep_going -//x/...", "bazel build --copt -Iinclude/x --keep_going", "-//x/..."},
		{"-k -- //... -x", "bazel build -k", "//... -x"},
	} {
		line := strings.Join(commandLine("A", "E", strings.Fields(test.args)), " ")
		if !strings.HasPrefix(line, test.wantBefore+" --aspects=A ") || !strings.HasSuffix(line, " -- "+test.wantAfter) {
			t.Errorf("for %s the command is %s", test.args, line)
		}
	}
}

func TestEachFileHasItsBestEntry(t *testing.T) {
	workspace := t.TempDir()
	db := &Database{entries: map[string]entry{}, gccOnlyOptions: map[string]bool{"-fgcc-only": true}, paths: relocation{workspace, "/base/execroot/_main"}}
	command := func(text string) [][]string { return [][]string{strings.Fields(text)} }
	for _, r := range []record{
		{Commands: command("gcc -DFIRST -c first.cc"), BorrowedHeaders: []string{"device.h", "own.h"}},
		{Commands: command("external/llvm/clang -x hip -c k.hip"), BorrowedHeaders: []string{"device.h", "own.h"}},
		{Commands: append(command("gcc -DC -c c.c"), command("gcc -DCXX -fgcc-only -fno-canonical-system-headers -MD -MF a.d -c a.cc -o a.o")...), Headers: []string{"own.h"}},
		{Commands: command("gcc -DSECOND -c first.cc")},
		{Commands: command("gcc -c start.S")},
	} {
		if err := db.add(r); err != nil {
			t.Fatal(err)
		}
	}
	if err := db.Write(); err != nil {
		t.Fatal(err)
	}
	var entries []struct {
		File      string
		Arguments []string
	}
	data, err := os.ReadFile(filepath.Join(workspace, FileName))
	if err == nil {
		err = json.Unmarshal(data, &entries)
	}
	var got []string
	for _, e := range entries {
		got = append(got, strings.NewReplacer(workspace+"/", "./", " -Wno-unknown-warning-option", "").Replace(strings.Join(e.Arguments, " ")))
	}
	want := []string{
		"gcc -DCXX -c ./a.cc",
		"gcc -DC -c ./c.c",
		"/base/external/llvm/clang -x hip --cuda-host-only -Wno-pragma-once-outside-header -Wno-unused-function -Wno-unused-const-variable -c ./device.h",
		"gcc -DFIRST -c ./first.cc",
		"/base/external/llvm/clang -x hip --cuda-host-only -c ./k.hip",
		"gcc -DCXX -x c++-header -c ./own.h",
	}
	if diff := cmp.Diff(want, got); diff != "" || err != nil {
		t.Errorf("error %v, entries (-want +got):\n%s", err, diff)
	}
}
