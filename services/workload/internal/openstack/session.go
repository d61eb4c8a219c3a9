// Package openstack runs a workload's OpenStack steps, checks what they did, and sweeps what they left.
package openstack

import (
	"context"
	"crypto/sha256"
	"fmt"

	"golang.org/x/sync/semaphore"

	"cimut/pkg/campaign"
	"cimut/pkg/cloud"
	"cimut/pkg/plan"
	"cimut/pkg/remote"
)

// Session is one run's use of one target's cloud. It logs in on first use, and is safe for concurrent use.
type Session struct {
	run      string
	target   campaign.Target
	settings campaign.OpenStackWorkload
	via      *remote.Client
	// mark begins the name of everything that this run makes on this target.
	mark string
	// alone says that nobody else changes the hypervisors' accounting.
	alone bool

	// turn guards client and choices. Unlike a mutex it can be waited for under a deadline.
	turn    *semaphore.Weighted
	client  *cloud.Client
	choices *cloud.Choices
}

// NewSession makes no request.
func NewSession(p *plan.Plan, target string, via *remote.Client) *Session {
	t := p.Target(target)
	sum := sha256.Sum256([]byte(p.Run + "\x00" + target))
	return &Session{
		run: p.Run, target: t, settings: *p.Campaign.Workload.OpenStack, via: via,
		mark:  fmt.Sprintf("cimut-%x-", sum[:6]),
		alone: !t.Shared && p.Campaign.Workload.Clients <= 1,
		turn:  semaphore.NewWeighted(1),
	}
}

func (s *Session) inTurn(ctx context.Context, do func() error) error {
	if err := s.turn.Acquire(ctx, 1); err != nil {
		return fmt.Errorf("wait for the login: %w", err)
	}
	defer s.turn.Release(1)
	return do()
}

func (s *Session) connect(ctx context.Context) (client *cloud.Client, err error) {
	err = s.inTurn(ctx, func() (err error) {
		if s.client == nil {
			s.client, err = cloud.Connect(ctx, s.target, s.via)
		}
		client = s.client
		return err
	})
	return client, err
}

// choose returns the server's image, flavor and network, which it looks up the first time or when asked afresh.
func (s *Session) choose(ctx context.Context, client *cloud.Client, afresh bool) (choices cloud.Choices, err error) {
	err = s.inTurn(ctx, func() error {
		if s.choices == nil || afresh {
			found, err := client.Choose(ctx, s.settings)
			if err != nil {
				return err
			}
			s.choices = &found
		}
		choices = *s.choices
		return nil
	})
	return choices, err
}

// Rest drops idle connections, which a restart would leave dead.
func (s *Session) Rest(ctx context.Context) {
	_ = s.inTurn(ctx, func() error {
		if s.client != nil {
			s.client.Close()
		}
		return nil
	})
}

// Forget makes the next use log in anew, as a rebuilt cloud needs.
func (s *Session) Forget(ctx context.Context) {
	s.Rest(ctx)
	_ = s.inTurn(ctx, func() error {
		s.client, s.choices = nil, nil
		return nil
	})
}
