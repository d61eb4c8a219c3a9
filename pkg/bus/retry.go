package bus

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"time"

	"github.com/cenkalti/backoff/v5"
	"github.com/nats-io/nats.go"
	"github.com/nats-io/nats.go/jetstream"
)

// requestTimeout bounds one request to NATS. A request to a leader that has just died is never answered.
const requestTimeout = 5 * time.Second

// retry repeats a request while NATS is away or electing a leader, until ctx ends.
func (b *Bus) retry(ctx context.Context, request func(context.Context) error) error {
	return b.retryWithin(ctx, requestTimeout, request)
}

func (b *Bus) retryWithin(ctx context.Context, timeout time.Duration, request func(context.Context) error) error {
	pauses := backoff.NewExponentialBackOff()
	pauses.InitialInterval, pauses.MaxInterval = 10*time.Millisecond, 500*time.Millisecond
	var last error
	_, err := backoff.Retry(ctx, func() (struct{}, error) {
		once, cancel := context.WithTimeout(ctx, timeout)
		defer cancel()
		last = request(once)
		if last != nil && (b.conn.IsClosed() || !transient(last) && b.conn.IsConnected()) {
			return struct{}{}, backoff.Permanent(last)
		}
		return struct{}{}, last
	}, backoff.WithBackOff(pauses), backoff.WithMaxElapsedTime(0))
	switch {
	case err == nil:
		return nil
	case b.conn.IsClosed() && b.conn.LastError() != nil:
		return b.conn.LastError()
	case ctx.Err() != nil && !b.conn.IsConnected():
		return fmt.Errorf("no connection: %w", errors.Join(b.conn.LastError(), ctx.Err()))
	default:
		return last
	}
}

func transient(err error) bool {
	if refusal, ok := errors.AsType[*jetstream.APIError](err); ok {
		const clusterNotAvailable, streamOffline, noPeers, clusterIncomplete = 10008, 10118, 10005, 10004
		switch refusal.ErrorCode {
		case clusterNotAvailable, streamOffline, noPeers, clusterIncomplete:
			return true
		}
		return refusal.Code == http.StatusRequestTimeout
	}
	for _, passing := range []error{
		context.DeadlineExceeded, nats.ErrTimeout, nats.ErrNoResponders, nats.ErrReconnectBufExceeded,
		nats.ErrDisconnected, nats.ErrConnectionReconnecting, jetstream.ErrNoStreamResponse,
	} {
		if errors.Is(err, passing) {
			return true
		}
	}
	return false
}

// conflict reports a failed compare-and-set, which a replicated stream gives another code.
func conflict(err error) bool {
	const wrongLastSequenceOnCluster = 10164
	var refusal *jetstream.APIError
	return errors.As(err, &refusal) &&
		(refusal.ErrorCode == jetstream.JSErrCodeStreamWrongLastSequence || refusal.ErrorCode == wrongLastSequenceOnCluster)
}
