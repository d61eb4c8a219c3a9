package bus

import (
	"context"
	"errors"
	"slices"
	"time"

	"github.com/nats-io/nats.go/jetstream"
)

// Phase is where a target, or a whole run, stands.
type Phase string

// The phases. Work goes on while Waiting or Running; in the others it has stopped.
const (
	Waiting   Phase = "waiting"
	Running   Phase = "running"
	Finished  Phase = "finished"
	Paused    Phase = "paused"
	OutOfTime Phase = "out-of-time"
	Cancelled Phase = "cancelled"
	SetAside  Phase = "set-aside"
)

// Stopped reports whether work has ended.
func (p Phase) Stopped() bool { return p != Waiting && p != Running }

// TargetStatus is the injector's account of one target. Its figures are a cache of the events.
type TargetStatus struct {
	Target string    `json:"target"`
	Epoch  int       `json:"epoch"`
	Phase  Phase     `json:"phase"`
	At     time.Time `json:"at"`
	// Message says what the target is doing, or why it stopped.
	Message string `json:"message,omitempty"`
	// NeedsCare says that a host is still mutated or unhealthy.
	NeedsCare bool `json:"needs_care,omitempty"`
	Progress
}

// Progress counts a run's experiments, over all its targets.
type Progress struct {
	Done  int `json:"done"`
	Total int `json:"total"`
	// SecondsLeft is 0 until an experiment has finished.
	SecondsLeft float64 `json:"seconds_left,omitempty"`
}

// Status is where a run stands.
type Status struct {
	Run     Run            `json:"run"`
	Phase   Phase          `json:"phase"`
	Targets []TargetStatus `json:"targets"`
	Progress
}

func targetKey(run, target string) string { return "target." + run + "." + token(target) }

// SetTarget stores a target's status.
func (b *Bus) SetTarget(ctx context.Context, run string, status TargetStatus) error {
	status.At = time.Now()
	if err := b.mask(ctx, run, &status); err != nil {
		return err
	}
	return b.put(ctx, targetKey(run, status.Target), status)
}

// Status reads where a run stands. Its cost does not depend on the number of experiments.
func (b *Bus) Status(ctx context.Context, run Run) (Status, error) {
	status := Status{Run: run}
	for _, name := range run.Targets {
		target := TargetStatus{Target: name}
		if _, err := b.get(ctx, targetKey(run.ID, name), &target); err != nil && !errors.Is(err, jetstream.ErrKeyNotFound) {
			return status, err
		}
		if target.Epoch < run.Epoch {
			target.Phase, target.Message = Waiting, "no injector has taken it yet"
		}
		if target.Done >= status.Done && target.Total > 0 {
			status.Progress = target.Progress
		}
		status.Targets = append(status.Targets, target)
	}
	// One target that finishes has drained the campaign, whatever became of the others.
	for _, status.Phase = range []Phase{Running, Waiting, Finished, Cancelled, Paused, OutOfTime, SetAside} {
		if slices.ContainsFunc(status.Targets, func(t TargetStatus) bool { return t.Phase == status.Phase }) {
			break
		}
	}
	if run.Wish == Cancel && status.Phase.Stopped() && status.Phase != Finished {
		status.Phase = Cancelled
	}
	return status, nil
}

// Statuses reads where every stored run stands, oldest first.
func (b *Bus) Statuses(ctx context.Context) ([]Status, error) {
	runs, err := b.Runs(ctx)
	statuses := make([]Status, len(runs))
	for i := 0; err == nil && i < len(runs); i++ {
		statuses[i], err = b.Status(ctx, runs[i])
	}
	return statuses, err
}
