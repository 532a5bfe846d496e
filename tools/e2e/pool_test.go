package e2e

import (
	"errors"
	"os"
	"path/filepath"
	"sync"
	"testing"

	"rules_rocm/tools/internal/offline"
)

// A stage is a Bazel and a work directory that scripts use in turn. Bazel ties a server to its
// workspace's path, so a script whose workspace is $WORK takes over the server of the one before it.
type stage struct {
	*bazel
	dir string
}

// testscript names a work directory after its script, so every script is run under this name.
const stagedName = "staged"

func (s stage) scriptFile() string { return filepath.Join(s.dir, stagedName+".txtar") }
func (s stage) workDir() string    { return filepath.Join(s.dir, "script-"+stagedName) }

func (s stage) remove() error { return errors.Join(s.ShutDown(), os.RemoveAll(s.dir)) }

// A stagePool holds the stages that no script is using.
type stagePool struct {
	mutex sync.Mutex
	idle  map[offline.Flavor][]stage
}

var stages = stagePool{idle: map[offline.Flavor][]stage{}}

// borrow returns a stage that is the test's alone until it ends.
func (p *stagePool) borrow(t *testing.T, f offline.Flavor) stage {
	t.Helper()
	s, found := p.take(f)
	if !found {
		dir, err := os.MkdirTemp("", "e2e-stage") //nolint:usetesting // It outlives the test.
		check(t, err)
		s = stage{newBazelIn(t, f, filepath.Join(dir, "bazel")), dir}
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

func (p *stagePool) take(f offline.Flavor) (s stage, found bool) {
	p.mutex.Lock()
	defer p.mutex.Unlock()
	idle := p.idle[f]
	if len(idle) == 0 {
		return stage{}, false
	}
	p.idle[f] = idle[:len(idle)-1]
	return idle[len(idle)-1], true
}

func (p *stagePool) put(s stage) {
	p.mutex.Lock()
	defer p.mutex.Unlock()
	p.idle[s.Flavor] = append(p.idle[s.Flavor], s)
}

// close removes every stage, once all tests have ended.
func (p *stagePool) close() error {
	var problems []error
	for _, idle := range p.idle {
		for _, s := range idle {
			problems = append(problems, s.remove())
		}
	}
	return errors.Join(problems...)
}
