// Package step runs the steps of a workload and says how each ended.
package step

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"cimut/pkg/cloud"
	"cimut/pkg/display"
	"cimut/pkg/evidence"
	"cimut/pkg/local"
	"cimut/pkg/remote"
	"cimut/pkg/secret"
)

const maxMessage = 800

// Step is one action of a client. An error from Do is an api-error, or a hang once the deadline has passed,
// unless it is a *Failure or our own trouble.
type Step struct {
	Name string
	Do   func(ctx context.Context) (requestID string, err error)
}

// Values holds what {name} stands for during one pass of one client.
type Values map[string]string

// Failure is an error that says which result it is.
type Failure struct {
	Result  evidence.Result
	Message string
}

func (f *Failure) Error() string { return f.Message }

// Wrong reports a failed check.
func Wrong(format string, args ...any) error {
	return &Failure{evidence.WrongResult, fmt.Sprintf(format, args...)}
}

// Skip reports that a step cannot run because an earlier one failed.
func Skip(format string, args ...any) error {
	return &Failure{evidence.Skipped, fmt.Sprintf(format, args...)}
}

// ErrSettings marks a step that cannot be run as the campaign gives it.
var ErrSettings = errors.New("the workload's settings cannot be used")

// IsTrouble reports whether an error is cimut's own, and so no evidence about the system.
func IsTrouble(err error) bool {
	return slices.ContainsFunc([]error{
		ErrSettings, cloud.ErrSettings, cloud.ErrRefused, cloud.ErrQuota,
		local.ErrNotAllowed, local.ErrNotStarted, remote.ErrUnreachable,
	}, func(kind error) bool { return errors.Is(err, kind) })
}

// Deadlines gives the time that a step may take, by its name.
type Deadlines func(name string) time.Duration

// Pass runs steps in order. After a hang it skips the rest, whose waits could not change the verdict.
// The error is our own trouble.
func Pass(ctx context.Context, client int, steps []Step, deadlines Deadlines) ([]evidence.Step, error) {
	records := make([]evidence.Step, 0, len(steps))
	var hung string
	for _, step := range steps {
		if hung != "" {
			step.Do = func(context.Context) (string, error) { return "", Skip("%s hung", hung) }
		}
		record, err := step.run(ctx, deadlines(step.Name))
		if err != nil {
			return nil, fmt.Errorf("step %s: %w", step.Name, err)
		}
		if record.Result == evidence.Hang {
			hung = step.Name
		}
		record.Client = client
		records = append(records, record)
	}
	return records, nil
}

func (s Step) run(ctx context.Context, deadline time.Duration) (evidence.Step, error) {
	bounded, cancel := context.WithTimeout(ctx, deadline)
	defer cancel()
	record := evidence.Step{Name: s.Name, Began: time.Now(), Result: evidence.OK}
	requestID, err := s.Do(bounded)
	record.Seconds, record.RequestID = time.Since(record.Began).Seconds(), Shorten(requestID)
	if err == nil {
		return record, nil
	}
	if ctx.Err() != nil {
		return record, context.Cause(ctx)
	}
	if IsTrouble(err) {
		return record, err
	}
	if answer, ok := errors.AsType[*cloud.APIError](err); ok && answer.RequestID != "" {
		record.RequestID = Shorten(answer.RequestID)
	}
	record.Result = evidence.APIError
	if failure, ok := errors.AsType[*Failure](err); ok {
		record.Result = failure.Result
	} else if time.Since(record.Began) >= deadline || bounded.Err() != nil {
		record.Result, err = evidence.Hang, fmt.Errorf("not done after %s: %w", deadline.Round(time.Millisecond), err)
	}
	record.Message = Shorten(err.Error())
	return record, nil
}

// Shorten makes text fit for evidence. It masks first, since half a secret would not be recognised.
func Shorten(text string) string {
	return display.Shorten(strings.ToValidUTF8(secret.Mask(text), "\uFFFD"), maxMessage)
}

// Failed reports whether a step ran and did not pass.
func Failed(record evidence.Step) bool {
	return record.Result != evidence.OK && record.Result != evidence.Skipped
}
