// Package pause waits in a way that a context can end.
package pause

import (
	"context"
	"time"
)

// For waits, and reports whether ctx is still live.
func For(ctx context.Context, length time.Duration) bool {
	if length > 0 {
		select {
		case <-ctx.Done():
		case <-time.After(length):
		}
	}
	return ctx.Err() == nil
}
