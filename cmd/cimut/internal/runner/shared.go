package runner

import (
	"context"
	"errors"
	"fmt"

	"cimut/cmd/cimut/internal/exit"
	"cimut/pkg/bus"
	"cimut/pkg/cloud"
	"cimut/pkg/display"
	"cimut/pkg/plan"
	"cimut/pkg/secret"
)

// refuseShared keeps a run from going on in a cloud that now shows other people's servers, and leaves its hosts restored.
func (r *Runner) refuseShared(ctx context.Context, run bus.Run) error {
	p, err := r.Bus.Plan(ctx, run.ID)
	if err != nil || r.strangers(ctx, p) == nil {
		return err
	}
	status, err := r.Stop(ctx, run, bus.Pause)
	if err != nil {
		return err
	}
	// The first listing may have been the work of a fault that a killed run left in.
	found := r.strangers(ctx, p)
	if found == nil {
		return nil
	}
	refusal := fmt.Errorf("%s is not resumed: %w (a changed setting needs --fresh)", run.Name, found)
	if care := Care(status); care != nil {
		return exit.With(exit.Dirty, errors.Join(refusal, care))
	}
	return exit.With(exit.Usage, refusal)
}

// strangers passes over a cloud that does not answer: a fault may have broken it, and resuming is what restores it.
func (r *Runner) strangers(ctx context.Context, p *plan.Plan) error {
	var found []error
	for _, t := range p.Campaign.Targets {
		err := cloud.CheckAlone(ctx, t, r.Pool.Get(t.Hosts[0].Config), p.Campaign.Workload)
		if errors.Is(err, cloud.ErrShared) {
			found = append(found, fmt.Errorf("target %s: %w", t.Name, err))
		} else if err != nil {
			display.Notes(r.Progress, fmt.Sprintf("could not look for other people's servers on %s: %s", t.Name, secret.Mask(err.Error())))
		}
	}
	return errors.Join(found...)
}
