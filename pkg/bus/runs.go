package bus

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/nats-io/nats.go/jetstream"

	"cimut/pkg/plan"
)

// ErrNoRun means that no stored campaign has the name or id asked for.
var ErrNoRun = errors.New("no such campaign")

// Wish is what the user wants of a run.
type Wish string

// The wishes.
const (
	Proceed Wish = "run"
	Pause   Wish = "pause"
	Cancel  Wish = "cancel"
)

// Run is one run of a campaign, and the user's orders for it.
type Run struct {
	ID       string    `json:"id"`
	Name     string    `json:"name"`
	Created  time.Time `json:"created"`
	Settings string    `json:"settings_sha256"`
	Targets  []string  `json:"targets"`
	Wish     Wish      `json:"wish"`
	// Epoch rises with each resume. A target that stopped in an earlier epoch is taken up again.
	Epoch int `json:"epoch"`
	// Until is when the hosts must be clean again. Unset means no budget.
	Until time.Time `json:"until,omitzero"`
}

func runKey(run string) string { return "run." + run }

// Submit stores a plan and sets the services to work on it.
func (b *Bus) Submit(ctx context.Context, p *plan.Plan, until time.Time) (Run, error) {
	run := Run{
		ID: p.Run, Name: p.Campaign.Name, Created: p.Provenance.Created, Settings: p.Provenance.Settings,
		Wish: Proceed, Epoch: 1, Until: until,
	}
	for _, target := range p.Campaign.Targets {
		run.Targets = append(run.Targets, target.Name)
	}
	if err := b.putPlan(ctx, p); err != nil {
		return run, fmt.Errorf("storing the plan: %w", err)
	}
	return run, b.put(ctx, runKey(run.ID), run)
}

// Run returns a run by id.
func (b *Bus) Run(ctx context.Context, id string) (run Run, err error) {
	if _, err = b.get(ctx, runKey(id), &run); errors.Is(err, jetstream.ErrKeyNotFound) {
		err = ErrNoRun
	}
	return run, err
}

// Runs returns every stored run, oldest first.
func (b *Bus) Runs(ctx context.Context) ([]Run, error) {
	var subjects map[string]uint64
	err := b.retry(ctx, func(ctx context.Context) error {
		stream, err := b.js.Stream(ctx, "KV_cimut-runs")
		if err != nil {
			return err
		}
		info, err := stream.Info(ctx, jetstream.WithSubjectFilter(runsSubject+"*"))
		if err == nil {
			subjects = info.State.Subjects
		}
		return err
	})
	if err != nil {
		return nil, fmt.Errorf("listing campaigns: %w", err)
	}
	var runs []Run
	for subject := range subjects {
		run, err := b.Run(ctx, subject[len(runsSubject):])
		if err == nil {
			runs = append(runs, run)
		} else if !errors.Is(err, ErrNoRun) {
			return nil, err
		}
	}
	slices.SortFunc(runs, func(a, b Run) int { return a.Created.Compare(b.Created) })
	return runs, nil
}

const runsSubject = "$KV.cimut-runs.run."

// Find returns the run with this id, or the latest run of the campaign with this name. An empty name means the latest of all.
func (b *Bus) Find(ctx context.Context, name string) (Run, error) {
	runs, err := b.Runs(ctx)
	if err != nil {
		return Run{}, err
	}
	for _, run := range slices.Backward(runs) {
		if name == "" || name == run.Name || name == run.ID {
			return run, nil
		}
	}
	if name == "" {
		return Run{}, fmt.Errorf("%w: none has been run with this data directory or NATS", ErrNoRun)
	}
	return Run{}, fmt.Errorf("%w: %q; cimut list shows those there are", ErrNoRun, name)
}

// Amend changes a run's orders, and returns them as they now stand.
func (b *Bus) Amend(ctx context.Context, id string, change func(*Run)) (Run, error) {
	for {
		var run Run
		revision, err := b.get(ctx, runKey(id), &run)
		if err != nil {
			return run, err
		}
		change(&run)
		data, err := json.Marshal(run)
		if err != nil {
			return run, err
		}
		err = b.retry(ctx, func(ctx context.Context) error {
			_, err := b.runs.Update(ctx, runKey(id), data, revision)
			return err
		})
		if !conflict(err) && !errors.Is(err, jetstream.ErrKeyRevisionMismatch) {
			return run, err
		}
	}
}

// Delete removes all that is stored about a run. Its entry goes after its evidence, so that a cut delete can be repeated,
// and before its targets' statuses, without which services would take it up again.
func (b *Bus) Delete(ctx context.Context, run Run) error {
	return b.retryWithin(ctx, time.Minute, func(ctx context.Context) error {
		for prefix, stream := range map[string]jetstream.Stream{"event": b.events, "sample": b.samples, "detail": b.details} {
			if err := stream.Purge(ctx, jetstream.WithPurgeSubject("cimut."+prefix+"."+run.ID+".>")); err != nil {
				return err
			}
		}
		if err := b.objects.Delete(ctx, run.ID); err != nil && !errors.Is(err, jetstream.ErrObjectNotFound) {
			return err
		}
		if err := b.runs.Purge(ctx, runKey(run.ID)); err != nil {
			return err
		}
		for _, target := range run.Targets {
			if err := b.runs.Purge(ctx, targetKey(run.ID, target)); err != nil {
				return err
			}
		}
		return nil
	})
}

func (b *Bus) put(ctx context.Context, key string, value any) error {
	return b.store(ctx, "$KV.cimut-runs."+key, value)
}

func (b *Bus) get(ctx context.Context, key string, value any) (revision uint64, err error) {
	err = b.retry(ctx, func(ctx context.Context) error {
		entry, err := b.runs.Get(ctx, key)
		if err != nil {
			return err
		}
		revision = entry.Revision()
		return json.Unmarshal(entry.Value(), value)
	})
	return revision, err
}
