package main

import (
	"context"
	"errors"
	"fmt"
	"os"
	"runtime"
	"strings"
	"syscall"
)

func memory(b *bench) error {
	fmt.Println("\nPeak resident memory of the process itself, on the real install in /usr")
	env := []string{"ROCM_PATH=/usr", "TF_ROCM_AMDGPU_TARGETS=gfx90a"}
	if err := os.MkdirAll(b.path("tree"), 0o777); err != nil {
		return err
	}
	if err := os.WriteFile(b.path("tree/WORKSPACE"), nil, 0o666); err != nil {
		return err
	}
	for _, command := range []string{"show", "show --format=header", "targets", "bitcode --target=gfx90a", "configure", "doctor", "snapshot", "vendor tree"} {
		peak, err := peakOf(program{args: append([]string{b.binary}, strings.Fields(command)...), env: env, dir: b.scratch})
		if err != nil {
			return fmt.Errorf("%s: %w", command, err)
		}
		fmt.Printf("  %-24s %.1f MB\n", command, peak)
	}
	return nil
}

// peakOf stops the program as it exits and reads its high-water mark. The figure that wait returns
// would include the compilers that it asked, and this process, from which it was forked.
func peakOf(p program) (megabytes float64, err error) {
	runtime.LockOSThread() // a tracer is a thread
	defer runtime.UnlockOSThread()
	cmd := p.command(context.Background())
	cmd.SysProcAttr = &syscall.SysProcAttr{Ptrace: true}
	if err := cmd.Start(); err != nil {
		return 0, err
	}
	pid := cmd.Process.Pid
	for {
		var status syscall.WaitStatus
		if _, err := syscall.Wait4(pid, &status, 0, nil); err != nil {
			return 0, err
		}
		if !status.Stopped() {
			if status.ExitStatus() != 0 || megabytes == 0 {
				return 0, fmt.Errorf("it ended with status %d, and %.1f MB were seen", status.ExitStatus(), megabytes)
			}
			return megabytes, nil
		}
		signal := status.StopSignal()
		if signal == syscall.SIGTRAP {
			text, _ := os.ReadFile(fmt.Sprintf("/proc/%d/status", pid)) // a failure shows as 0 MB
			_, rest, _ := strings.Cut(string(text), "VmHWM:")
			var kibibytes float64
			if _, err := fmt.Sscan(rest, &kibibytes); err == nil && status.TrapCause() == syscall.PTRACE_EVENT_EXIT {
				megabytes = kibibytes * 1024 / 1e6
			}
			signal, err = 0, syscall.PtraceSetOptions(pid, syscall.PTRACE_O_TRACEEXIT)
		}
		if err == nil {
			err = syscall.PtraceCont(pid, int(signal))
		}
		if err != nil && !errors.Is(err, syscall.ESRCH) { // which only means that it is exiting
			return 0, err
		}
		err = nil
	}
}
