package emulator

import (
	"bufio"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
)

const launcherVariable = "EMULATOR_TEST_LAUNCHER"

// TestMain makes the test binary the launcher when it is started with launcherVariable.
func TestMain(m *testing.M) {
	if os.Getenv(launcherVariable) != "" {
		fmt.Fprintln(os.Stderr, Run(os.Args[1], os.Args[2], os.Args[3:]))
		os.Exit(99)
	}
	m.Run()
}

// standIn is a library that prints what rocjitsu would read, as the program starts. Like TheRock's
// libraries, it needs another that it finds relative to itself.
const standIn = `
#include <stdio.h>
#include <stdlib.h>
void dependency(void);
__attribute__((constructor)) static void record(void) {
  char path[4096], config[4096] = "";
  dependency();
  snprintf(path, sizeof path, "%s/config_path", getenv("ROCJITSU_RUNTIME_DIR"));
  FILE* file = fopen(path, "r");
  if (file) fread(config, 1, sizeof config - 1, file);
  printf("%s\n%s\n%s\n%s", getenv("ROCJITSU_RUNTIME_DIR"), getenv("ROCJITSU_INVOCATION_DIR"), getenv("LD_PRELOAD"), config);
  fflush(stdout);
}`

// A record is what the stand-in printed.
type record struct{ RuntimeDir, InvocationDir, Preload, Config string }

// A toolkit is a directory with the stand-in and a configuration.
type toolkit struct{ root, library, config string }

func check(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// tempDir returns a new directory, by a path without links.
func tempDir(t *testing.T, name string) string {
	t.Helper()
	parent, err := filepath.EvalSymlinks(t.TempDir())
	check(t, err)
	check(t, os.MkdirAll(filepath.Join(parent, name), 0o755))
	return filepath.Join(parent, name)
}

func newToolkit(t *testing.T, name string) toolkit {
	t.Helper()
	if _, err := exec.LookPath("cc"); err != nil && os.Getenv("CI") == "" {
		t.Skip("needs a C compiler")
	}
	root := tempDir(t, name)
	check(t, os.Mkdir(filepath.Join(root, "lib"), 0o755))
	compile := func(source string, flags ...string) {
		cc := exec.Command("cc", append([]string{"-shared", "-fPIC", "-x", "c", "-"}, flags...)...)
		cc.Dir, cc.Stdin = root, strings.NewReader(source)
		if output, err := cc.CombinedOutput(); err != nil {
			t.Fatalf("%v: %v\n%s", cc, err, output)
		}
	}
	compile("void dependency(void) {}", "-o", "libdependency.so")
	compile(standIn, "-o", "lib/librocjitsu.so", "-L.", "-ldependency", "-Wl,-rpath,$ORIGIN/..")
	k := toolkit{root, filepath.Join(root, "lib/librocjitsu.so"), filepath.Join(root, "gpu.json")}
	check(t, os.WriteFile(k.config, []byte("{}"), 0o644))
	return k
}

func launcher(t *testing.T, environ []string, args ...string) *exec.Cmd {
	t.Helper()
	self, err := os.Executable()
	check(t, err)
	cmd := exec.Command(self, args...)
	cmd.Env = append([]string{launcherVariable + "=1", "PATH=/usr/bin:/bin"}, environ...)
	return cmd
}

// start starts a launcher and waits for the stand-in's record. The function that it returns closes
// the program's input, and gives the next line of its output and how it ended.
func start(t *testing.T, cmd *exec.Cmd) (record, func() (string, error)) {
	t.Helper()
	stdin, err := cmd.StdinPipe()
	check(t, err)
	stdout, err := cmd.StdoutPipe()
	check(t, err)
	cmd.Stderr = os.Stderr
	check(t, cmd.Start())
	lines := bufio.NewScanner(stdout)
	next := func() string {
		lines.Scan()
		return lines.Text()
	}
	return record{next(), next(), next(), next()}, func() (string, error) {
		check(t, stdin.Close())
		return next(), cmd.Wait()
	}
}

func TestRunBecomesTheProgram(t *testing.T) {
	k, testTmp, runfiles := newToolkit(t, "rocm"), tempDir(t, "test"), tempDir(t, "runfiles")
	check(t, os.Symlink(k.library, filepath.Join(runfiles, "librocjitsu.so")))
	check(t, os.Symlink(k.config, filepath.Join(runfiles, "gpu.json")))
	cmd := launcher(t,
		[]string{"TEST_TMPDIR=" + testTmp, "LD_PRELOAD=libm.so.6", "ROCJITSU_RUNTIME_DIR=/stale", "ROCJITSU_INVOCATION_DIR=/stale", "KEPT=kept"},
		"librocjitsu.so", "gpu.json", "sh", "-c", `echo "$$ $KEPT $1"; exit 3`, "sh", "two  words")
	cmd.Dir = runfiles
	got, finish := start(t, cmd)
	output, err := finish()

	want := record{got.RuntimeDir, got.RuntimeDir, k.library + ":libm.so.6", filepath.Join(runfiles, "gpu.json")}
	if diff := cmp.Diff(want, got); diff != "" || filepath.Dir(got.RuntimeDir) != testTmp {
		t.Errorf("the stand-in got %+v (-want +got):\n%s", got, diff)
	}
	if want := fmt.Sprint(cmd.Process.Pid, " kept two  words"); output != want {
		t.Errorf("the program printed %q, want %q", output, want)
	}
	if exit, ok := errors.AsType[*exec.ExitError](err); !ok || exit.ExitCode() != 3 {
		t.Errorf("the program ended with %v, want status 3", err)
	}
}

func TestRunsKeepTheirOwnDirectoriesUntilTheyEnd(t *testing.T) {
	k, tmp := newToolkit(t, "rocm"), tempDir(t, "tmp")
	foreign := filepath.Join(tmp, "foreign", configPathFile)
	check(t, os.Mkdir(filepath.Dir(foreign), 0o755))
	check(t, os.WriteFile(foreign, nil, 0o644))
	run := func() (record, func() (string, error)) {
		return start(t, launcher(t, []string{"TMPDIR=" + tmp}, k.library, k.config, "cat"))
	}
	expectFiles := func(want ...string) {
		t.Helper()
		got, err := filepath.Glob(filepath.Join(tmp, "*", configPathFile))
		check(t, err)
		for _, dir := range want {
			if _, err := os.Stat(filepath.Join(dir, configPathFile)); err != nil || len(got) != len(want) {
				t.Fatalf("there are %v, want a file in each of %v", got, want)
			}
		}
	}
	end := func(finish func() (string, error)) {
		t.Helper()
		_, err := finish()
		check(t, err)
	}

	first, finishFirst := run()
	second, finishSecond := run()
	expectFiles(filepath.Dir(foreign), first.RuntimeDir, second.RuntimeDir)
	end(finishFirst)
	third, finishThird := run()
	expectFiles(filepath.Dir(foreign), second.RuntimeDir, third.RuntimeDir)
	end(finishSecond)
	end(finishThird)
}

func TestRunPreloadsFromAwkwardPaths(t *testing.T) {
	for name, dir := range map[string]string{"blank": "my rocm", "colon": "rocm:7", "dollar": "$LIB"} {
		t.Run(name, func(t *testing.T) {
			k, tmp := newToolkit(t, dir), tempDir(t, "tmp")
			// The second run removes the first one's link, and must leave the library alone.
			for range 2 {
				got, finish := start(t, launcher(t, []string{"TMPDIR=" + tmp}, k.library, k.config, "true"))
				if _, err := finish(); err != nil || got.Config != k.config {
					t.Fatalf("the stand-in got %+v, and the program ended with %v", got, err)
				}
			}
		})
	}
}

func TestRunRefuses(t *testing.T) {
	k := newToolkit(t, "my rocm")
	broken, notProgram := filepath.Join(k.root, "two\nlines.json"), filepath.Join(k.root, "text")
	check(t, os.WriteFile(broken, nil, 0o644))
	check(t, os.WriteFile(notProgram, []byte("text"), 0o755))
	for name, tc := range map[string]struct {
		tmp  string
		args []string
		want string
	}{
		"no program":       {"tmp", []string{k.library, k.config}, "no program"},
		"absent program":   {"tmp", []string{k.library, k.config, "./absent"}, "cannot start ./absent"},
		"not a program":    {"tmp", []string{k.library, k.config, notProgram}, "exec format error"},
		"absent library":   {"tmp", []string{"absent.so", k.config, "true"}, "cannot find the emulator's library absent.so"},
		"not a library":    {"tmp", []string{k.config, k.config, "true"}, "gpu.json is not a shared library"},
		"absent config":    {"tmp", []string{k.library, "absent.json", "true"}, "cannot read the emulator's configuration absent.json"},
		"line break":       {"tmp", []string{k.library, broken, "true"}, `two\nlines.json", has a line break`},
		"blanks all round": {"my tmp", []string{k.library, k.config, "true"}, fmt.Sprintf("LD_PRELOAD can hold neither %q", k.library)},
	} {
		t.Run(name, func(t *testing.T) {
			tmp := tempDir(t, tc.tmp)
			output, err := launcher(t, []string{"TEST_TMPDIR=" + tmp}, tc.args...).CombinedOutput()
			if err == nil || !strings.Contains(string(output), tc.want) {
				t.Errorf("the launcher ended with %v and said %q, want a failure with %q", err, output, tc.want)
			}
			if left, _ := os.ReadDir(tmp); len(left) > 0 {
				t.Errorf("the launcher left %v", left)
			}
		})
	}
}
