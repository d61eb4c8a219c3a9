// Package settle follows services through a restart, until each is ready or will not become so.
package settle

import (
	"context"
	"slices"
	"time"

	"cimut/pkg/campaign"
	"cimut/pkg/evidence"
	"cimut/pkg/manager"
	"cimut/pkg/target"
	"cimut/services/restarter/internal/signs"
)

// Signs asks whether active services can do their work.
type Signs interface {
	// Read returns a finding for each subject.
	Read(ctx context.Context, subjects []signs.Subject) []signs.Finding
}

// Config says what to watch.
type Config struct {
	Settings campaign.Services
	Hosts    []*target.Host
	// Inspect returns a snapshot for each host.
	Inspect func(context.Context) ([]manager.Snapshot, error)
	Signs   Signs
	Began   time.Time
	// Patient says that no fault is in: a service is given up only when something has failed, or at the deadline.
	Patient bool
}

// Watch follows the services of one target.
type Watch struct {
	Config
	services  []*service
	snapshots []manager.Snapshot
	looked    time.Time
	booted    bool
}

// New returns a watch that has not looked yet.
func New(config Config) *Watch {
	w := &Watch{Config: config}
	for h, host := range config.Hosts {
		for slot, planned := range host.Services {
			w.services = append(w.services, &service{Service: planned, host: h, slot: slot, counted: config.Settings.Manager.IsSystemd()})
		}
	}
	return w
}

// Look takes in how the services stand now.
func (w *Watch) Look(ctx context.Context) error {
	snapshots, err := w.Inspect(ctx)
	if err != nil {
		return err
	}
	now := time.Now()
	if w.looked.IsZero() {
		w.looked = now
	}
	for _, s := range w.services {
		s.observe(snapshots[s.host].Services[s.slot], snapshots[s.host].Clock, now.Sub(w.looked))
	}
	w.snapshots, w.looked = snapshots, now
	return nil
}

// Postpone leaves services out of the waits until they are Restarted.
func (w *Watch) Postpone(services []evidence.Service) {
	for _, s := range w.named(services) {
		s.outcome = postponed
	}
}

// Restarted says that cimut has just restarted these services. Those that were given up get another chance.
func (w *Watch) Restarted(services []evidence.Service) {
	for _, s := range w.services {
		if s.outcome == abandoned {
			s.outcome = open
		}
	}
	for _, s := range w.named(services) {
		s.begin()
	}
	w.booted = false
}

// Booted says that every service is starting along with its host.
func (w *Watch) Booted() {
	for _, s := range w.services {
		s.begin()
	}
	w.booted = true
}

func (w *Watch) named(services []evidence.Service) []*service {
	return w.where(func(s *service) bool {
		return slices.ContainsFunc(services, func(named evidence.Service) bool { return named.Host == s.Host && named.Name == s.Name })
	})
}

func (w *Watch) where(keep func(*service) bool) []*service {
	return slices.DeleteFunc(slices.Clone(w.services), func(s *service) bool { return !keep(s) })
}

func (w *Watch) some(is func(*service) bool) bool { return slices.ContainsFunc(w.services, is) }

// Failed lists the services that died, or were restarted and answer with errors.
func (w *Watch) Failed() []evidence.Service {
	var failed []evidence.Service
	for _, s := range w.where(func(s *service) bool { return s.outcome == dead || (s.failing && s.restarted) }) {
		failed = append(failed, s.Service.Service)
	}
	return failed
}

// Readiness returns how every service stands.
func (w *Watch) Readiness() []evidence.Readiness {
	var all []evidence.Readiness
	for _, s := range w.services {
		readiness := evidence.Readiness{
			State: s.now.State, Restarted: s.restarted, Ready: s.outcome == ready, Reason: s.reason,
			Relapsed: s.outcome == dead && (s.restarted || s.invocation != ""),
		}
		if s.fresh || s.outcome != ready {
			readiness.Seconds = max(0, s.settled.Sub(w.Began).Seconds())
		}
		all = append(all, readiness)
	}
	return all
}
