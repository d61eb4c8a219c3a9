package hosts

import (
	"context"
	"errors"
	"time"

	"github.com/cenkalti/backoff/v5"

	"cimut/pkg/remote"
)

// Persist repeats idempotent work for as long as a host cannot be reached, up to a limit.
func Persist(ctx context.Context, limit time.Duration, work func() error) error {
	pauses := backoff.NewExponentialBackOff()
	pauses.InitialInterval, pauses.MaxInterval = 50*time.Millisecond, 5*time.Second
	var last error
	_, _ = backoff.Retry(ctx, func() (struct{}, error) {
		if last = work(); errors.Is(last, remote.ErrUnreachable) {
			return struct{}{}, last
		}
		return struct{}{}, nil
	}, backoff.WithBackOff(pauses), backoff.WithMaxElapsedTime(limit))
	return last
}
