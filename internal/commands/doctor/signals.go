package doctor

import (
	"context"
	"os"
	"os/signal"
	"syscall"
	"time"
)

// holdSignals makes SIGINT, SIGTERM and SIGHUP cancel a context, so that the caller can clean up. Calling finish then
// ends the process by the same signal, as a shell expects. signal.NotifyContext does not return which signal came.
func holdSignals() (interrupt context.Context, finish func()) {
	interrupt, cancel := context.WithCancel(context.Background())
	signals, held := make(chan os.Signal, 1), make(chan os.Signal, 1)
	for _, s := range []os.Signal{syscall.SIGINT, syscall.SIGTERM, syscall.SIGHUP} {
		if !signal.Ignored(s) { // Leave alone what nohup ignores.
			signal.Notify(signals, s)
		}
	}
	go func() {
		held <- <-signals
		cancel()
	}()
	return interrupt, func() {
		signal.Stop(signals)
		close(signals)
		if s, caught := (<-held).(syscall.Signal); caught && syscall.Kill(os.Getpid(), s) == nil {
			time.Sleep(time.Second) // Wait, since another thread may receive the signal.
		}
	}
}
