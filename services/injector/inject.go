package injector

import (
	"context"
	"time"

	"golang.org/x/sync/errgroup"

	"cimut/pkg/evidence"
	"cimut/pkg/plan"
	"cimut/services/injector/internal/schedule"
)

// inject answers started: it marks the logs, and then edits files or flips a switch.
func (d *driver) inject(ctx context.Context, e *evidence.Experiment) (*evidence.Injection, error) {
	var f *plan.Fault
	var changes plan.Changes
	injection := &evidence.Injection{}
	switch {
	case e.Kind == evidence.Survey, e.Kind == evidence.Arming:
		changes, injection.Probed = schedule.Guards(d.plan), true
	case e.Mode == evidence.ModeSwitch:
		injection.Probed = true
	case e.Mode == evidence.ModeEdit:
		f = d.plan.Fault(e.Fault)
		changes = f.Changes
		// Without a survey that passed, probes are not known to be harmless here.
		if injection.Probed = e.Reach != nil && f.Probe.Changes != nil; injection.Probed {
			changes = f.Probe.Changes
		}
	}

	var preparing errgroup.Group
	preparing.Go(func() (err error) {
		injection.Marks, err = d.hosts.Marks(ctx)
		return err
	})
	if injection.Probed && e.Mode != evidence.ModeSwitch {
		preparing.Go(func() error { return d.hosts.Arm(ctx, nil) })
	}
	err := preparing.Wait()
	injection.At = time.Now()
	switch {
	case err != nil:
	case e.Mode == evidence.ModeSwitch:
		err = d.hosts.Arm(ctx, d.plan.Fault(e.Fault))
	case changes != nil:
		injection.Files, err = d.hosts.Apply(ctx, changes, f)
	}
	return injection, err
}
