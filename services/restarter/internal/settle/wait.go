package settle

import (
	"context"
	"fmt"
	"time"

	"cimut/pkg/campaign"
	"cimut/pkg/evidence"
	"cimut/pkg/pause"
	"cimut/services/restarter/internal/signs"
)

const (
	// announceLimit is how long a service that forks into the background may take to write its pid.
	announceLimit = 2 * time.Second
	// staleLook is the age past which a look is taken again before it is reported.
	staleLook = 100 * time.Millisecond
)

// round is one wait. Its pace follows its age: a system that starts in 50 ms is looked at often and believed soon,
// and a slow or loaded one has to stay quiet for longer.
type round struct {
	*Watch
	timeouts campaign.ServiceTimeouts
	started  time.Time
	// lastBusy is when a service was last seen at work on its start.
	lastBusy time.Time
	// stalled sums the time in which no awaited service did anything, and blocked that part of it which followed a failure.
	stalled, blocked time.Duration
}

func (r *round) scaled(divisor, least, most time.Duration) time.Duration {
	return min(max(time.Since(r.started)/divisor, least), most)
}

// pause grows long, since each look takes CPU time from the services that are starting.
func (r *round) pause() time.Duration {
	return r.scaled(20, 10*time.Millisecond, time.Second)
}

func (r *round) quiet() bool {
	return r.looked.Sub(r.lastBusy) >= r.scaled(12, 30*time.Millisecond, 400*time.Millisecond)
}

func (r *round) expired() bool { return time.Since(r.started) >= time.Duration(r.timeouts.Start) }

// Wait returns once every service is ready, dead or given up. Only a host that cannot be inspected is an error.
func (w *Watch) Wait(ctx context.Context) error {
	r := &round{Watch: w, timeouts: w.Settings.Timeouts.WithDefaults(), started: time.Now(), lastBusy: time.Now()}
	w.looked = r.started
	for {
		previous := w.looked
		if err := w.Look(ctx); err != nil {
			return err
		}
		r.noteDeaths()
		r.noteActivity(w.looked.Sub(previous))
		expired := r.expired()
		r.readSigns(ctx, expired)
		r.giveUp(expired)
		if !w.some(isOpen) {
			if time.Since(w.looked) < staleLook {
				return ctx.Err()
			}
			continue
		}
		if !pause.For(ctx, r.pause()) {
			return ctx.Err()
		}
	}
}

func isOpen(s *service) bool { return s.outcome == open }

func (r *round) noteDeaths() {
	grace := announceLimit
	if r.Patient || r.booted {
		grace = time.Duration(r.timeouts.Stall)
	}
	mayAnnounce := r.Settings.Manager == campaign.ManagerCommand && time.Since(r.started) < grace
	for _, s := range r.services {
		if s.outcome == dead || s.outcome == postponed || (mayAnnounce && s.unannounced()) {
			continue
		}
		if how := s.death(r.Patient || r.booted); how != "" {
			s.settle(dead, how, r.looked)
		} else if s.outcome == ready && s.now.Status != evidence.Active {
			s.outcome = open
		}
	}
}

func (r *round) noteActivity(elapsed time.Duration) {
	if r.some((*service).starting) {
		r.lastBusy = r.looked
	}
	if r.some(func(s *service) bool { return isOpen(s) && s.fresh && !s.failing && s.busy }) {
		return
	}
	r.stalled += elapsed
	if r.some(func(s *service) bool { return s.outcome == dead || s.failing }) {
		r.blocked += elapsed
	} else {
		r.blocked = 0
	}
}

// readSigns believes the signs only once all services are quiet together: an open port comes early in a start,
// and a service that sleeps may be waiting for another. The campaign's own check is believed at any time.
func (r *round) readSigns(ctx context.Context, expired bool) {
	var asked []*service
	var subjects []signs.Subject
	for _, s := range r.where(isOpen) {
		_, checked := r.Settings.ReadyCheck(s.Name)
		switch {
		case s.now.Status != evidence.Active:
			s.reason = Describe(s.now.State)
		case r.quiet() || expired || (checked && s.fresh && !s.failing):
			asked = append(asked, s)
			subjects = append(subjects, signs.Subject{
				Service: s.Service, Activity: s.now, Snapshot: r.snapshots[s.host], Fresh: s.fresh, Since: s.since, Thorough: r.Patient,
			})
		case s.reason == "":
			s.reason = "it is still starting"
		}
	}
	if len(asked) == 0 {
		return
	}
	for i, finding := range r.Signs.Read(ctx, subjects) {
		s := asked[i]
		s.reason, s.failing, s.bounded = finding.Missing, finding.Failing, finding.Bounded
		if finding.Missing == "" {
			s.settle(ready, "", time.Now())
		}
	}
}

func (r *round) giveUp(expired bool) {
	stall := time.Duration(r.timeouts.Stall)
	// Without a fault, an error answer is more likely to pass than to last.
	blockedLimit := r.scaled(4, 300*time.Millisecond, 1500*time.Millisecond)
	if r.booted || (r.Patient && !r.some(func(s *service) bool { return s.outcome == dead })) {
		blockedLimit = stall
	}
	for _, s := range r.where(isOpen) {
		why := ""
		switch {
		case expired:
			why = fmt.Sprintf("still so after %s, services.timeouts.start", time.Duration(r.timeouts.Start))
		case !r.quiet() || s.down():
			continue
		case r.blocked >= blockedLimit && s.failing:
			s.settle(abandoned, s.reason, time.Now())
			continue
		case r.blocked >= blockedLimit:
			why = "idle while another service has failed"
		case r.stalled >= stall && !r.Patient && !r.booted && !s.bounded:
			why = fmt.Sprintf("idle for %s, services.timeouts.stall", stall)
		default:
			continue
		}
		s.settle(abandoned, fmt.Sprintf("%s (%s)", s.reason, why), time.Now())
	}
}
