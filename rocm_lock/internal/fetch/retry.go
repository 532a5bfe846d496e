package fetch

import (
	"context"
	"errors"
	"fmt"
	"time"
)

const (
	maxAttempts  = 4
	longestPause = 30 * time.Second
)

// retry calls attempt again after each transient error, with pauses that double. name is for the progress messages.
func (c *Client) retry(ctx context.Context, name string, attempt func() error) error {
	for count := 1; ; count++ {
		err := attempt()
		transient, isTransient := errors.AsType[transientError](err)
		switch {
		case ctx.Err() != nil:
			return context.Cause(ctx)
		case !isTransient:
			return err
		case count == maxAttempts:
			return fmt.Errorf("%w, in each of %d attempts\n  fix: try again later, check the URL and any proxy, or name a --mirror", err, maxAttempts)
		}
		pause := min(max(c.firstPause<<(count-1), transient.retryAfter), longestPause)
		fmt.Fprintf(c.Progress, "  %s: %v; trying again in %v\n", name, err, pause)
		select {
		case <-ctx.Done():
		case <-time.After(pause):
		}
	}
}
