package runner

import (
	"context"
	"errors"
	"fmt"
	"io"

	"cimut/cmd/cimut/internal/exit"
	"cimut/cmd/cimut/internal/prepare"
	"cimut/pkg/campaign"
	"cimut/pkg/plan"
	"cimut/pkg/remote"
)

var restartsOf = map[campaign.RestartPolicy]string{
	campaign.RestartAuto:     "none where a fault can be switched; else the services that the survey sees load its file",
	campaign.RestartAffected: "the services that the survey sees load the fault's file",
	campaign.RestartAll:      "every watched service",
	campaign.RestartReboot:   "a reboot of every host",
}

// DryRun writes what a run would change, and changes nothing.
func DryRun(ctx context.Context, out, progress io.Writer, request Request) error {
	var pool remote.Pool
	defer pool.Close()
	p, err := makePlan(ctx, &pool, progress, request)
	if err != nil {
		return err
	}
	for _, f := range p.Faults {
		fmt.Fprintf(out, "# %s\n%s\n", f.ID, f.Diff)
	}
	_, err = fmt.Fprintf(out, "# Restarts for each fault: %s.\n", restartsOf[p.Campaign.Restart])
	return err
}

// makePlan checks a campaign against its targets, and passes on the notes.
func makePlan(ctx context.Context, pool *remote.Pool, progress io.Writer, request Request) (*plan.Plan, error) {
	p, notes, err := prepare.Plan(ctx, pool, request.File, request.Prepare)
	for _, note := range notes {
		fmt.Fprintln(progress, "note:", note)
	}
	if _, usage := errors.AsType[campaign.Problems](err); usage {
		return nil, exit.With(exit.Usage, err)
	} else if err != nil {
		return nil, err
	}
	fmt.Fprintln(progress, prepare.Summary(p))
	return p, nil
}
