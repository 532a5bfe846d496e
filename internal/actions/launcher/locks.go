package launcher

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"path"
	"slices"
	"strconv"
	"time"

	"golang.org/x/sys/unix"

	"rules_rocm/internal/policy/config"
)

// locks says who uses each GPU, and who waits for it.
//
// A sandbox has its own /tmp, and may have its own network and no right to write. So the state is kept as read locks on bytes of
// a file of the GPUs' topology, which every sandbox, Bazel server and user sees. Each lock is only a mark, and a short flock of the
// same file guards reading and setting them. They belong to the open file, so they pass to the test and end with it. A lock of
// the process would end when the runtime reads and closes that file.
//
// Each GPU has two regions. A user of the GPU marks a seat in the first. A waiting test marks its ticket in the second, for every GPU
// that fits it. A test takes all its GPUs at once, so none deadlocks, and takes none that an earlier ticket waits for, so none starves.
type locks struct {
	name       string
	descriptor int
}

const (
	regionSize = 1 << 32
	// MaxTestsPerGPU is the number of seats. A seat's offset also holds its user's own limit, since each Bazel server has its own flag.
	MaxTestsPerGPU = 64
	pollInterval   = 20 * time.Millisecond
)

func openLocks(candidates []string) (*locks, error) {
	var failures error
	for _, name := range candidates {
		descriptor, err := unix.Open(name, unix.O_RDONLY, 0) // without O_CLOEXEC
		if err != nil {
			failures = errors.Join(failures, fmt.Errorf("%s: %w", name, err))
			continue
		}
		// A test that is a shell script may redirect the descriptors below 10.
		const firstSafe = 100
		moved, err := unix.FcntlInt(uintptr(descriptor), unix.F_DUPFD, firstSafe)
		return &locks{name, moved}, errors.Join(err, unix.Close(descriptor))
	}
	return nil, fmt.Errorf("cannot open a file to lock the GPUs with: %w", failures)
}

// seats returns where a GPU's first region starts. It goes by the kernel's number, since a container that hides GPUs changes the runtime's.
func seats(g config.RunTimeGPU) int64 {
	node, err := strconv.Atoi(path.Base(path.Dir(g.From)))
	if err != nil {
		node = g.Node
	}
	return int64(node) * 2 * regionSize
}

func queue(g config.RunTimeGPU) int64 { return seats(g) + regionSize }

// set marks or frees some bytes. A length of 0 means all that follow.
func (l *locks) set(kind int16, start, length int64) error {
	return unix.FcntlFlock(uintptr(l.descriptor), unix.F_OFD_SETLK, &unix.Flock_t{Type: kind, Whence: io.SeekStart, Start: start, Len: length})
}

// marks returns the bytes from start up to end that others have marked.
func (l *locks) marks(start, end int64) ([]int64, error) {
	if start >= end {
		return nil, nil
	}
	probe := unix.Flock_t{Type: unix.F_WRLCK, Whence: io.SeekStart, Start: start, Len: end - start}
	if err := unix.FcntlFlock(uintptr(l.descriptor), unix.F_OFD_GETLK, &probe); err != nil || probe.Type == unix.F_UNLCK {
		return nil, err
	}
	if probe.Len != 1 {
		return nil, errors.New("another program has locked that file")
	}
	before, err := l.marks(start, probe.Start)
	after, afterErr := l.marks(probe.Start+1, end)
	return slices.Concat(before, []int64{probe.Start}, after), errors.Join(err, afterErr)
}

func (l *locks) guarded(change func() error) error {
	err := error(unix.EINTR)
	for errors.Is(err, unix.EINTR) {
		err = unix.Flock(l.descriptor, unix.LOCK_EX)
	}
	if err != nil {
		return err
	}
	return errors.Join(change(), unix.Flock(l.descriptor, unix.LOCK_UN))
}

// take waits until it has count of the GPUs. It calls onWait once, if it must wait.
func (l *locks) take(gpus []config.RunTimeGPU, count, testsPerGPU int, onWait func()) (taken []config.RunTimeGPU, err error) {
	var ticket int64
	if err := l.guarded(func() (err error) { ticket, err = l.enqueue(gpus); return err }); err != nil {
		return nil, err
	}
	for round := 0; ; round++ {
		if err := l.guarded(func() (err error) { taken, err = l.tryTake(gpus, count, testsPerGPU, ticket); return err }); err != nil || taken != nil {
			return taken, err
		}
		// At first it may only have to let a test with an earlier ticket take another GPU.
		if round == 10 {
			onWait()
		}
		time.Sleep(pollInterval)
	}
}

// enqueue draws a ticket that is later than all others on the machine.
func (l *locks) enqueue(gpus []config.RunTimeGPU) (ticket int64, err error) {
	all, err := l.marks(0, 1<<62)
	for _, mark := range all {
		if mark/regionSize%2 == 1 {
			ticket = max(ticket, mark%regionSize+1)
		}
	}
	for _, g := range gpus {
		err = errors.Join(err, l.set(unix.F_RDLCK, queue(g)+ticket, 1))
	}
	return ticket, err
}

// tryTake takes the least used GPUs, or returns nil if too few are free.
func (l *locks) tryTake(gpus []config.RunTimeGPU, count, testsPerGPU int, ticket int64) ([]config.RunTimeGPU, error) {
	var free []config.RunTimeGPU
	users := map[config.RunTimeGPU][]int64{}
	for _, g := range gpus {
		earlier, err := l.marks(queue(g), queue(g)+ticket)
		seated, seatedErr := l.marks(seats(g), queue(g))
		if err := errors.Join(err, seatedErr); err != nil {
			return nil, err
		}
		limit := testsPerGPU
		for _, mark := range seated {
			limit = min(limit, int(mark%regionSize/MaxTestsPerGPU))
		}
		if len(earlier) == 0 && len(seated) < limit {
			free, users[g] = append(free, g), seated
		}
	}
	if len(free) < count {
		return nil, nil
	}
	slices.SortStableFunc(free, func(a, b config.RunTimeGPU) int { return cmp.Compare(len(users[a]), len(users[b])) })
	err := l.set(unix.F_UNLCK, 0, 0)
	for _, g := range free[:count] {
		seat := seats(g) + int64(testsPerGPU*MaxTestsPerGPU)
		for slices.Contains(users[g], seat) {
			seat++
		}
		err = errors.Join(err, l.set(unix.F_RDLCK, seat, 1))
	}
	return slices.DeleteFunc(slices.Clone(gpus), func(g config.RunTimeGPU) bool { return !slices.Contains(free[:count], g) }), err
}
