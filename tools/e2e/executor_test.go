//go:build executor

package e2e

import (
	"flag"
	"testing"
)

var (
	executor     = flag.String("executor", "", "the address of the executor that tools/remote.sh started")
	executorRoot = flag.String("executor-root", "", "its root directory")
)

// TestExecutor builds on a real remote executor.
func TestExecutor(t *testing.T) {
	if *executor == "" || *executorRoot == "" {
		t.Fatal("run tools/remote.sh")
	}
	script("testdata/executor.txtar").run(t, newBazel(t, flavors["8/bzlmod"]), "EXECUTOR="+*executor, "EXECUTOR_ROOT="+*executorRoot)
}
