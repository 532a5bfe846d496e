package e2e

import (
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"sync"
	"testing"

	"rules_rocm/tools/internal/offline"
)

// A pooledServer is a Bazel and a work directory that scripts use in turn. Bazel ties a server to its
// workspace's path, so a script whose workspace is $WORK takes over the server of the script before it.
type pooledServer struct {
	*bazel
	dir string
}

// testscript names a work directory after its script, so every script is run under this name.
const pooledScriptName = "pooled"

func (s pooledServer) scriptFile() string { return filepath.Join(s.dir, pooledScriptName+".txtar") }
func (s pooledServer) workDir() string    { return filepath.Join(s.dir, "script-"+pooledScriptName) }

func (s pooledServer) remove() error { return errors.Join(s.ShutDown(), os.RemoveAll(s.dir)) }

// A pool holds the servers that no script is using.
type pool struct {
	mutex sync.Mutex
	idle  map[offline.Flavor][]pooledServer
}

var serverPool = pool{idle: map[offline.Flavor][]pooledServer{}}

// borrow returns a server that only this test uses until it ends.
func (p *pool) borrow(t *testing.T, f offline.Flavor) pooledServer {
	t.Helper()
	s, found := p.take(f)
	if !found {
		dir, err := os.MkdirTemp("", "e2e-server") //nolint:usetesting // It outlives the test.
		check(t, err)
		s = pooledServer{newBazelIn(t, f, filepath.Join(dir, "bazel")), dir}
		check(t, s.Prepare(checkout))
	}
	t.Cleanup(func() {
		// After a failure the server may be in any state.
		if !t.Failed() {
			err := s.Recycle(s.workDir())
			if err == nil {
				p.put(s)
				return
			}
			t.Error(err)
		}
		check(t, s.remove())
	})
	return s
}

func (p *pool) take(f offline.Flavor) (s pooledServer, found bool) {
	p.mutex.Lock()
	defer p.mutex.Unlock()
	idle := p.idle[f]
	if len(idle) == 0 {
		return pooledServer{}, false
	}
	p.idle[f] = idle[:len(idle)-1]
	return idle[len(idle)-1], true
}

func (p *pool) put(s pooledServer) {
	p.mutex.Lock()
	defer p.mutex.Unlock()
	p.idle[s.Flavor] = append(p.idle[s.Flavor], s)
}

// close removes every server, once all tests have ended.
func (p *pool) close() error {
	var problems []error
	for _, idle := range p.idle {
		for _, s := range idle {
			problems = append(problems, s.remove())
		}
	}
	return errors.Join(problems...)
}

// Build runs "bazel build" in a WORKSPACE that has this BUILD file, and returns its bazel-bin, which lasts until the test ends.
func Build(t *testing.T, buildFile string, args ...string) string {
	t.Helper()
	flavor := flavors["7/workspace"]
	needBazel(t, flavor)
	takeSlot(t)
	check(t, dependOnCheckout())
	server := serverPool.borrow(t, flavor)
	check(t, offline.WriteFile(filepath.Join(server.workDir(), "BUILD"), buildFile))
	check(t, offline.WriteFile(filepath.Join(server.workDir(), "WORKSPACE"), fmt.Sprintf(workspaceHead, checkout)+workspaceTail))
	line := append([]string{bazelTimeLimit}, server.CommandLine(append([]string{"build"}, args...)...)...)
	cmd := exec.CommandContext(t.Context(), "timeout", line...)
	cmd.Dir, cmd.Env = server.workDir(), append(environment(t), "JAVA_HOME="+server.JavaHome())
	if output, err := cmd.CombinedOutput(); err != nil {
		t.Fatalf("bazel: %v\n%s", err, output)
	}
	return filepath.Join(server.workDir(), "bazel-bin")
}
