// Package hosts is the injector's grip on one target's hosts: their holds, their files and their switches.
package hosts

import (
	"context"
	"errors"
	"fmt"
	"os"
	"sync"
	"time"

	"cimut/pkg/evidence"
	"cimut/pkg/journal"
	"cimut/pkg/manager"
	"cimut/pkg/plan"
	"cimut/pkg/remote"
	"cimut/pkg/target"
)

// releaseTimeout leaves room for a restart that has to wait out a unit's stop timeout.
const releaseTimeout = 6 * time.Minute

// Hosts holds every host of a target, and keeps their deadlines from lapsing.
type Hosts struct {
	plan   *plan.Plan
	target string
	hosts  []*target.Host
	holds  map[string]*journal.Hold
	// originals caches the unchanged sources, by path.
	originals sync.Map
	// applied says that some file may differ from its original.
	applied bool
	// unrestored holds the changes that we sent since our own last restore.
	unrestored []evidence.FileChange
	// installed says that the hosts have their boards.
	installed bool

	stopRenewing func()
	lost         chan error
}

// Acquire takes all of a target's hosts, or none. It takes over from an earlier injector of the same run.
func Acquire(ctx context.Context, pool *remote.Pool, p *plan.Plan, name string) (*Hosts, error) {
	h := &Hosts{plan: p, target: name, hosts: target.Hosts(pool, p, name), holds: map[string]*journal.Hold{}, lost: make(chan error, 1)}
	holds, err := target.Each(ctx, h.hosts, h.acquire)
	for i, hold := range holds {
		if hold != nil {
			h.holds[h.hosts[i].Name] = hold
			h.applied = h.applied || hold.Inherited()
		}
	}
	renewing, stop := context.WithCancel(context.WithoutCancel(ctx))
	var renewers sync.WaitGroup
	for host, hold := range h.holds {
		renewers.Go(func() { h.renew(renewing, host, hold) })
	}
	h.stopRenewing = func() { stop(); renewers.Wait() }
	if err != nil {
		return nil, errors.Join(err, h.Release(ctx))
	}
	return h, nil
}

func (h *Hosts) acquire(ctx context.Context, host *target.Host) (*journal.Hold, error) {
	var names []string
	for _, service := range host.Services {
		names = append(names, service.Name)
	}
	machine, _ := os.Hostname() // only shown to people
	return journal.Open(host.Remote, host.StateDir).Acquire(ctx, journal.Terms{
		Holder:        fmt.Sprintf("campaign %s (run %s) on %s", h.plan.Campaign.Name, h.plan.Run, machine),
		Owner:         h.plan.Run,
		Deadline:      Deadline(h.plan),
		RestartScript: manager.For(h.plan.Campaign.Services, host).RestartScript(names),
	})
}

// Deadline is how long a host waits for a renewal before it restores itself.
func Deadline(p *plan.Plan) time.Duration { return time.Duration(p.Campaign.Recovery.Deadline) }

// renew also finds out, within a few seconds, when someone has ended the hold.
func (h *Hosts) renew(ctx context.Context, host string, hold *journal.Hold) {
	ticker := time.NewTicker(min(Deadline(h.plan)/4, 5*time.Second))
	defer ticker.Stop()
	for {
		select {
		case <-ctx.Done():
			return
		case <-ticker.C:
		}
		if err := hold.Renew(ctx); Ended(err) {
			select {
			case h.lost <- fmt.Errorf("%s: %w", host, err):
			default:
			}
			return
		}
	}
}

// Ended reports whether an error means that a hold is no longer ours.
func Ended(err error) bool {
	return errors.Is(err, journal.ErrLapsed) || errors.Is(err, journal.ErrRevoked) || errors.Is(err, journal.ErrFenced)
}

// Lost delivers the error with which a hold ended.
func (h *Hosts) Lost() <-chan error { return h.lost }

// Applied reports whether some file may be changed, by us or by the injector before.
func (h *Hosts) Applied() bool { return h.applied }

// Settle tells the hosts that their services have been restarted since the restore.
func (h *Hosts) Settle(ctx context.Context) error { return h.held(ctx, (*journal.Hold).Settle) }

// Release restores the hosts, restarts their services if that is owed, and gives them back.
// It needs only SSH, and runs under its own deadline even if ctx has ended.
func (h *Hosts) Release(ctx context.Context) error {
	defer h.stopRenewing()
	ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), releaseTimeout)
	defer cancel()
	return target.All(ctx, h.hosts, func(ctx context.Context, host *target.Host) error {
		hold := h.holds[host.Name]
		if hold == nil {
			return nil
		}
		return Persist(ctx, 10*time.Second, func() error {
			switch err := hold.Release(ctx); {
			case errors.Is(err, journal.ErrFenced):
				return nil // our successor answers for the host
			case err != nil && !Ended(err):
				return err
			}
			return h.proveClean(ctx, host)
		})
	})
}

func (h *Hosts) held(ctx context.Context, do func(*journal.Hold, context.Context) error) error {
	return target.All(ctx, h.hosts, func(ctx context.Context, host *target.Host) error {
		if hold := h.holds[host.Name]; hold != nil {
			return do(hold, ctx)
		}
		return nil
	})
}
