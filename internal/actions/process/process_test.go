package process

import (
	"os"
	"os/exec"
	"strings"
	"testing"
	"time"
)

func shell(script string) Command { return Command{Args: []string{"/bin/sh", "-c", script}} }

// Only a compiler's verdict on its input may be remembered.
func TestAFailureOfTheMachineIsNoResult(t *testing.T) {
	for script, isRefusal := range map[string]bool{
		`echo "a.hip:1:2: error: expected ';'" >&2; exit 1`:                                                      true,
		`printf 'a.hip:1:2: error: no\n  puts("No space left on device");\n' >&2; exit 1`:                        true,
		`echo "fatal error: error in backend: IO failure on output stream: No space left on device" >&2; exit 1`: false,
		`echo "clang: error: unable to execute command: Killed" >&2; exit 1`:                                     false,
		`echo "clang: error: unable to make temporary file: No such file or directory" >&2; exit 1`:              false,
		`kill -KILL $$`: false,
		`exit 70`:       false,
		`exit 1`:        false,
	} {
		if result, err := shell(script).Run(); result.Refused != isRefusal || (err == nil) != isRefusal {
			t.Errorf("%s: got %+v, %v", script, result, err)
		}
	}
}

func TestAChildGetsMallocTunablesUnlessTheUserSetsSome(t *testing.T) {
	t.Setenv("GLIBC_TUNABLES", "glibc.malloc.perturb=1")
	if got, err := shell(`printf %s "$GLIBC_TUNABLES"`).Output(); got != "glibc.malloc.perturb=1" {
		t.Errorf("the child got %q in place of the user's tunables (%v)", got, err)
	}
	if err := os.Unsetenv("GLIBC_TUNABLES"); err != nil {
		t.Fatal(err)
	}
	if got, err := shell(`printf %s "$GLIBC_TUNABLES"`).Output(); !strings.Contains(got, "glibc.malloc.hugetlb=1") {
		t.Errorf("the child got the tunables %q (%v)", got, err)
	}
}

func TestAChildAndItsChildrenEndWithThisProcess(t *testing.T) {
	const pidsVariable = "LINGERING_PIDS"
	if os.Getenv(pidsVariable) != "" {
		_, _ = shell(`sleep 60 & sleep 0.2; echo $$ $! >"$` + pidsVariable + `"; wait`).Run()
		return
	}
	file := t.TempDir() + "/pids"
	parent := exec.Command(os.Args[0], "-test.run="+t.Name())
	parent.Env = append(os.Environ(), pidsVariable+"="+file)
	if err := parent.Start(); err != nil {
		t.Fatal(err)
	}
	var pids []string
	eventually(t, "the child did not start", func() bool {
		text, _ := os.ReadFile(file)
		pids = strings.Fields(string(text))
		return len(pids) == 2
	})
	_, _ = parent.Process.Kill(), parent.Wait()
	for _, pid := range pids {
		eventually(t, "process "+pid+" lives on", func() bool {
			status, err := os.ReadFile("/proc/" + pid + "/status")
			return err != nil || strings.Contains(string(status), "State:\tZ")
		})
	}
}

func eventually(t *testing.T, failure string, holds func() bool) {
	t.Helper()
	for deadline := time.Now().Add(30 * time.Second); !holds(); time.Sleep(10 * time.Millisecond) {
		if time.Now().After(deadline) {
			t.Fatal(failure)
		}
	}
}
