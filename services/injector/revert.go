package injector

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	"golang.org/x/sync/errgroup"

	"cimut/pkg/evidence"
	"cimut/pkg/journal"
	"cimut/pkg/plan"
	"cimut/pkg/remote"
	"cimut/pkg/verdict"
	"cimut/services/injector/internal/hosts"
	"cimut/services/injector/internal/schedule"
)

var (
	errUnswitchable = errors.New("the probes cannot be trusted")
	errUnchecked    = errors.New("the injector was lost before it could confirm that the fault was still in")
)

// revert answers observed and aborted: it takes the fault out, and says what must restart.
// It always returns a reversion. An error means that the attempt is no evidence about its fault.
func (d *driver) revert(ctx context.Context, r *evidence.Record) (*evidence.Reversion, error) {
	_, passed := verdict.Passed(r)
	reversion := &evidence.Reversion{At: time.Now(), Restart: schedule.None}
	wasGuarded, applied := d.guarded, d.hosts.Applied()

	loaders, err := d.inspect(ctx, r)
	d.guarded = applied && err == nil && !d.inherited && d.keepsGuards(r, passed)
	reversion.Guarded = d.guarded
	if applied && !d.guarded {
		err = errors.Join(err, hosts.Persist(ctx, d.reachLimit(), func() error { return d.hosts.Restore(ctx) }))
	}

	switch {
	case errors.Is(errors.Join(err, d.lost), journal.ErrRevoked):
		// Someone has taken the host back, and restarted it.
	case r.Experiment.Kind == evidence.Recovery && !d.inherited:
		reversion.Restart = d.recovery
	case d.inherited, err != nil, applied && !d.guarded && (wasGuarded || r.Experiment.Kind != evidence.Fault && !passed):
		reversion.Restart = schedule.All(d.plan, d.target)
	case d.guarded && stuck(r, d.plan.Fault(r.Experiment.Fault)):
		reversion.Restart = d.withCasualties(d.stuckScope(r), r, nil)
	case d.guarded, !applied:
		// Code that only ran while idle may have broken something after the workload had passed.
		reversion.Proven = passed && (r.Experiment.Kind != evidence.Fault || r.Experiment.IdleSeconds == 0)
	default:
		reversion.Restart = d.afterRestore(r, loaders)
	}
	d.rebuilt = d.rebuilt || reversion.Restart.Level == evidence.LevelReset
	if reversion.Restart.Level == evidence.LevelReboot {
		var failure error
		if reversion.BootIDs, failure = d.hosts.BootIDs(ctx); failure != nil {
			reversion.Restart, err = schedule.All(d.plan, d.target), errors.Join(err, failure)
		}
	}
	return reversion, err
}

// inspect makes sure that the mutation was still in when it was observed, turns a switch off,
// and returns the services that loaded a probed edit.
func (d *driver) inspect(ctx context.Context, r *evidence.Record) (loaders []evidence.Service, err error) {
	e := r.Experiment
	if d.inherited && r.Observation != nil {
		return nil, errUnchecked
	}
	if d.inherited || !d.hosts.Applied() {
		return nil, nil
	}
	var checks errgroup.Group
	checks.Go(func() error { return d.hosts.Intact(ctx) })
	switch {
	case e.Mode == evidence.ModeSwitch:
		checks.Go(func() error { return d.hosts.Off(ctx) })
	case r.Observation == nil:
	case e.Mode == evidence.ModeEdit && r.Injection.Probed:
		checks.Go(func() (err error) {
			loaders, err = d.hosts.Loaders(ctx)
			return err
		})
	case e.Kind == evidence.Arming, e.Kind == evidence.Survey:
		checks.Go(func() error { return d.acknowledged(ctx) })
	}
	return loaders, checks.Wait()
}

func (d *driver) acknowledged(ctx context.Context) error {
	err := d.hosts.Acknowledged(ctx)
	if err == nil || errors.Is(err, remote.ErrUnreachable) {
		return err
	}
	return fmt.Errorf("%w: %w", errUnswitchable, err)
}

// keepsGuards reports whether the guarded files stay for the experiments that follow.
func (d *driver) keepsGuards(r *evidence.Record, passed bool) bool {
	switch r.Experiment.Kind {
	case evidence.Arming:
		return passed
	case evidence.Survey:
		// The survey's files are the guarded files, so a survey that passed has armed the target.
		return passed && !d.noSwitching && slices.ContainsFunc(d.plan.Faults, func(f plan.Fault) bool {
			findings := r.Observation.Findings
			return d.plan.Switches(&f, findings) && !d.plan.Skips(&f, findings)
		})
	case evidence.Recovery:
		return d.guarded && d.keepGuards
	default:
		return d.guarded && len(r.Troubles) == 0
	}
}

// stuck reports whether a switched fault may have left a thread, a leak or a dead service behind.
func stuck(r *evidence.Record, f *plan.Fault) bool {
	if f == nil {
		return false
	}
	return r.Hung() || f.Operator == "hang" || f.Operator == "resource-leak" || len(casualties(r)) > 0
}

// stuckScope is what loads the fault's file. Services that waited for those log a timeout later, which only
// its request id can keep from being blamed on another fault. Without one, they restart too.
func (d *driver) stuckScope(r *evidence.Record) evidence.Scope {
	if _, unnamed := r.Hangs(); unnamed > 0 {
		return d.guardedScope()
	}
	return d.schedule.Affected(d.target, d.plan.Fault(r.Experiment.Fault).Changes)
}

// afterRestore returns what may still hold restored files in their changed form.
func (d *driver) afterRestore(r *evidence.Record, loaders []evidence.Service) evidence.Scope {
	e := r.Experiment
	switch {
	case r.Observation == nil && e.Restart.Level != evidence.LevelReboot:
		return schedule.All(d.plan, d.target)
	case e.Kind == evidence.Survey && r.Observation.Findings != nil:
		return schedule.Named(d.plan, d.target, schedule.Guards(d.plan).Loaders(r.Observation.Findings))
	case e.Restart.Level == evidence.LevelReboot:
		// A reboot brought the edit in; restarting every service is enough to take it out.
		return schedule.All(d.plan, d.target)
	case e.Kind == evidence.Fault && !r.Injection.Probed && !d.plan.Fault(e.Fault).DoesNotCompile:
		return schedule.All(d.plan, d.target) // any service may have loaded it since, unseen
	default:
		return d.withCasualties(e.Restart, r, loaders)
	}
}

// withCasualties widens a scope by more services, and by those that the fault brought down.
func (d *driver) withCasualties(scope evidence.Scope, r *evidence.Record, more []evidence.Service) evidence.Scope {
	return schedule.Named(d.plan, d.target, slices.Concat(scope.Services, more, casualties(r)))
}

func casualties(r *evidence.Record) (down []evidence.Service) {
	for _, state := range r.Observation.States {
		if state.Status != evidence.Active {
			down = append(down, state.Service)
		}
	}
	return down
}
