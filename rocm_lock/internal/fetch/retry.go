package fetch

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"time"

	"rules_rocm/internal/problem"

	"github.com/cenkalti/backoff/v5"
)

const (
	maxAttempts  = 4
	longestPause = 30 * time.Second
)

// retry calls attempt again after each transient error, with pauses that double. name is for the progress messages.
func (c *Client) retry(ctx context.Context, name string, attempt func() error) error {
	var last error
	_, err := backoff.Retry(ctx,
		func() (struct{}, error) {
			last = attempt()
			transient, isTransient := errors.AsType[transientError](last)
			switch {
			case !isTransient:
				return struct{}{}, backoff.Permanent(last)
			case transient.retryAfter > 0:
				return struct{}{}, &backoff.RetryAfterError{Duration: min(transient.retryAfter, longestPause)}
			}
			return struct{}{}, last
		},
		backoff.WithBackOff(&backoff.ExponentialBackOff{InitialInterval: c.firstPause, Multiplier: 2, MaxInterval: longestPause}),
		backoff.WithMaxTries(maxAttempts), backoff.WithMaxElapsedTime(0),
		backoff.WithNotify(func(_ error, pause time.Duration) {
			fmt.Fprintf(c.Progress, "  %s: %v; trying again in %v\n", name, last, pause)
		}),
	)
	if _, isTransient := errors.AsType[transientError](last); isTransient && ctx.Err() == nil {
		return problem.New(fmt.Errorf("%w, in each of %d attempts", last, maxAttempts),
			"try again later, check the URL and any proxy, or name a --mirror")
	}
	return cmp.Or(context.Cause(ctx), err)
}
