package launcher

import (
	"math/rand/v2"
	"os"
	"path/filepath"
	"testing"

	"golang.org/x/sys/unix"

	"rules_rocm/internal/facts/gpu"
	"rules_rocm/internal/policy/config"
)

// A contender is one test, which the tests here move forward a step at a time.
type contender struct {
	*locks
	gpus, taken  []config.RunTimeGPU
	count, limit int
	ticket       int64
}

func machineOf(t *testing.T, count int) (string, []config.RunTimeGPU) {
	t.Helper()
	file := filepath.Join(t.TempDir(), "properties")
	if err := os.WriteFile(file, nil, 0o444); err != nil {
		t.Fatal(err)
	}
	var gpus []config.RunTimeGPU
	for i := range count {
		gpus = append(gpus, config.RunTimeGPU{GPU: config.GPU{GPU: gpu.GPU{Node: i + 1}}, Index: i})
	}
	return file, gpus
}

func arrive(t *testing.T, file string, gpus []config.RunTimeGPU, count, limit int) *contender {
	t.Helper()
	table, err := openLocks([]string{file + ".absent", file})
	if err != nil {
		t.Fatal(err)
	}
	c := &contender{locks: table, gpus: gpus, count: count, limit: limit}
	if c.ticket, err = c.enqueue(gpus); err != nil {
		t.Fatal(err)
	}
	return c
}

func (c *contender) try(t *testing.T) bool {
	t.Helper()
	var err error
	if c.taken, err = c.tryTake(c.gpus, c.count, c.limit, c.ticket); err != nil {
		t.Fatal(err)
	}
	return c.taken != nil
}

func (c *contender) end() { _ = unix.Close(c.descriptor) }

func TestOneThatWantsAllIsNotOvertaken(t *testing.T) {
	file, gpus := machineOf(t, 3)
	first := arrive(t, file, gpus, 1, 1)
	first.try(t)
	greedy, late, elsewhere := arrive(t, file, gpus[:2], 2, 1), arrive(t, file, gpus[:2], 1, 1), arrive(t, file, gpus, 1, 1)
	if greedy.try(t) || late.try(t) || !elsewhere.try(t) || elsewhere.taken[0] != gpus[2] {
		t.Fatalf("while one GPU is in use, they took %v, %v and %v", greedy.taken, late.taken, elsewhere.taken)
	}
	if first.end(); late.try(t) || !greedy.try(t) {
		t.Fatalf("after it is freed, they took %v and %v", greedy.taken, late.taken)
	}
	if greedy.end(); !late.try(t) {
		t.Error("the last test gets no GPU")
	}
}

func TestAnyOrderKeepsEveryLimitAndEnds(t *testing.T) {
	for seed := range uint64(30) {
		random := rand.New(rand.NewPCG(seed, 0))
		file, gpus := machineOf(t, 8)
		var active []*contender
		shared := 0
		for arrivals, steps := 40, 0; arrivals > 0 || len(active) > 0; steps++ {
			if steps > 1e5 {
				t.Fatalf("seed %d: %d tests never end", seed, len(active))
			}
			if arrivals > 0 && (len(active) == 0 || random.IntN(6) == 0) {
				fitting := gpus[random.IntN(2)*random.IntN(8):]
				active, arrivals = append(active, arrive(t, file, fitting, min(len(fitting), []int{1, 1, 2, 8}[random.IntN(4)]), 1+random.IntN(3))), arrivals-1
			}
			if i := random.IntN(len(active)); active[i].taken == nil {
				active[i].try(t)
			} else if random.IntN(4) == 0 {
				active[i].end()
				active = append(active[:i], active[i+1:]...)
			}
			users := map[int][]int{}
			for _, c := range active {
				for _, g := range c.taken {
					users[g.Index] = append(users[g.Index], c.limit)
				}
			}
			for index, limits := range users {
				for _, limit := range limits {
					if shared = max(shared, len(limits)); len(limits) > limit {
						t.Fatalf("seed %d: GPU %d has tests with the limits %v", seed, index, limits)
					}
				}
			}
		}
		if shared < 2 {
			t.Errorf("seed %d: no GPU was ever shared", seed)
		}
	}
}
