package runner

import (
	"errors"
	"fmt"
	"strings"

	"cimut/cmd/cimut/internal/exit"
	"cimut/pkg/bus"
)

// Care returns an error with exit code 3 if a target is still mutated or unhealthy.
func Care(status bus.Status) error {
	var failures []error
	for _, target := range status.Targets {
		if target.NeedsCare {
			failures = append(failures, fmt.Errorf("target %s is %s and needs care: %s", target.Target, target.Phase, target.Message))
		}
	}
	return exit.With(exit.Dirty, errors.Join(failures...))
}

// Outcome returns the error, if any, with which a command that followed a stopped run should end.
func Outcome(status bus.Status) error {
	if err := Care(status); err != nil || status.Phase == bus.Finished || status.Phase == bus.OutOfTime {
		return err
	}
	var reasons []string
	for _, target := range status.Targets {
		reasons = append(reasons, target.Target+": "+target.Message)
	}
	advice := "; the same command resumes it"
	if status.Phase == bus.Cancelled {
		advice = ""
	}
	return fmt.Errorf("stopped at %d of %d with the hosts restored (%s)%s", status.Done, status.Total, strings.Join(reasons, "; "), advice)
}
