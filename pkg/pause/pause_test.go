package pause_test

import (
	"context"
	"testing"
	"testing/synctest"
	"time"

	"cimut/pkg/pause"
)

func TestAPauseEndsWithItsContext(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		ctx, cancel := context.WithTimeout(t.Context(), 90*time.Second)
		defer cancel()
		for _, c := range []struct {
			length, took time.Duration
			live         bool
		}{{-time.Second, 0, true}, {time.Minute, time.Minute, true}, {time.Minute, 30 * time.Second, false}, {0, 0, false}} {
			began := time.Now()
			if live := pause.For(ctx, c.length); live != c.live || time.Since(began) != c.took {
				t.Errorf("%+v: got %v after %s", c, live, time.Since(began))
			}
		}
	})
}
