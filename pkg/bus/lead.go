package bus

import (
	"context"
	"errors"
	"sync"
	"time"

	"github.com/nats-io/nats.go/jetstream"

	"cimut/pkg/pause"
	"cimut/pkg/plan"
)

// ErrLeaseLost is the cause with which a leader's context ends when another process may have taken over.
var ErrLeaseLost = errors.New("the lease on the target was lost")

// Leader works on one target of one run. Its context ends when the target stops or the lease is lost.
// If it returns while the target is still live, it is called again.
type Leader func(ctx context.Context, p *plan.Plan, target string) error

// Lead calls lead for each live target of each run, until ctx ends. Of all processes with this role, one at a time leads a target.
func (b *Bus) Lead(ctx context.Context, role string, lead Leader) error {
	news, stop := b.Notify(runsSubject + "*")
	defer stop()
	var leaders sync.WaitGroup
	defer leaders.Wait()
	var leading sync.Map
	for {
		live, err := b.liveTargets(ctx)
		if err != nil && ctx.Err() == nil {
			b.log.Error("could not list campaigns", "error", err)
		}
		if err == nil {
			leading.Range(func(target, cancel any) bool {
				if !live[target.(runTarget)] {
					cancel.(context.CancelFunc)()
				}
				return true
			})
		}
		for target := range live {
			if _, led := leading.Load(target); led {
				continue
			}
			leadCtx, cancel := context.WithCancel(ctx)
			leading.Store(target, cancel)
			leaders.Go(func() {
				defer leading.Delete(target)
				defer cancel()
				if err := b.leadOne(leadCtx, role, target, lead); err != nil && leadCtx.Err() == nil {
					b.log.Warn("stopped working on a target", "role", role, "run", target.run, "target", target.name, "error", err)
				}
			})
		}
		select {
		case <-ctx.Done():
			return nil
		case <-news:
		case <-time.After(500 * time.Millisecond):
		}
	}
}

type runTarget struct{ run, name string }

func leaseKey(role string, target runTarget) string {
	return role + "." + target.run + "." + token(target.name)
}

func (b *Bus) liveTargets(ctx context.Context) (map[runTarget]bool, error) {
	runs, err := b.servedRuns(ctx)
	live := map[runTarget]bool{}
	for i := 0; err == nil && i < len(runs); i++ {
		var status Status
		status, err = b.Status(ctx, runs[i])
		for _, target := range status.Targets {
			if !target.Phase.Stopped() {
				live[runTarget{runs[i].ID, target.Target}] = true
			}
		}
	}
	return live, err
}

func (b *Bus) servedRuns(ctx context.Context) ([]Run, error) {
	if b.only == "" {
		return b.Runs(ctx)
	}
	run, err := b.Run(ctx, b.only)
	return []Run{run}, err
}

func (b *Bus) leadOne(ctx context.Context, role string, target runTarget, lead Leader) error {
	key := leaseKey(role, target)
	taking, cancel := context.WithTimeout(ctx, requestTimeout)
	revision, err := b.leases.Create(taking, key, nil)
	cancel()
	if err != nil {
		return nil // someone else leads, or NATS is away: the next round tries again
	}
	// The lease outlives ctx, since a leader still restores its hosts after it is told to stop.
	leased, lose := context.WithCancelCause(ctx)
	renewing, stopRenewing := context.WithCancel(context.WithoutCancel(ctx))
	var renewer sync.WaitGroup
	renewer.Go(func() {
		b.keepLease(renewing, key, revision)
		lose(ErrLeaseLost)
	})
	defer renewer.Wait()
	defer stopRenewing()

	// The target may have stopped between the listing and the lease.
	if live, err := b.liveTargets(leased); err != nil || !live[target] {
		return err
	}
	p, err := b.Plan(leased, target.run)
	if err != nil {
		return err
	}
	return lead(leased, p, target.name)
}

// keepLease renews a lease until ctx ends, and then gives it back. It returns early if the lease is lost.
func (b *Bus) keepLease(ctx context.Context, key string, revision uint64) {
	for pause.For(ctx, b.failover/4) {
		renewal, cancel := context.WithTimeout(context.WithoutCancel(ctx), b.failover*2/3)
		err := b.retry(renewal, func(ctx context.Context) error {
			next, err := b.leases.Update(ctx, key, nil, revision)
			if err == nil {
				revision = next
			}
			return err
		})
		cancel()
		if err != nil {
			return
		}
	}
	release, cancel := context.WithTimeout(context.WithoutCancel(ctx), time.Second)
	defer cancel()
	_ = b.leases.Delete(release, key, jetstream.LastRevision(revision)) // else it expires
}
