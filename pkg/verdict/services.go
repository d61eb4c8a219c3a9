package verdict

import (
	"fmt"
	"time"

	"cimut/pkg/display"
	"cimut/pkg/evidence"
)

// Down is a watched service that failed, went inactive or restarted by itself.
type Down struct {
	evidence.Service
	// Status is how it stood in the end: active, if it came back by itself.
	Status evidence.Status `json:"status"`
	How    string          `json:"how"`
	Detail string          `json:"detail,omitempty"`
	// At is when that was first seen.
	At time.Time `json:"at,omitzero"`
}

const restartedItself = "restarted by itself"

var howByStatus = map[evidence.Status]string{
	evidence.Crashed:  "failed",
	evidence.Inactive: "went inactive",
	evidence.Starting: "never finished starting",
}

// FinalStates returns how every watched service last stood while the fault was in.
func FinalStates(r *evidence.Record) []evidence.State {
	if r.Observation != nil && len(r.Observation.States) > 0 {
		return r.Observation.States
	}
	var states []evidence.State
	if r.Restart != nil {
		for _, service := range r.Restart.Services {
			states = append(states, service.State)
		}
	}
	return states
}

// servicesDown compares the states after the restart with those after the workload. The samples between
// only date what that finds: one taken during cimut's own restart must never read as a crash.
func servicesDown(r *evidence.Record) []Down {
	down := []Down{}
	for _, last := range FinalStates(r) {
		first := afterRestart(r, last)
		how, detail := howByStatus[last.Status], last.Detail
		restarted := first.Relapsed || last.Restarts != first.Restarts ||
			last.Invocation != first.Invocation && last.Invocation != "" && first.Invocation != ""
		switch {
		case last.Status.Stopped():
		case first.Status.Stopped():
			how, detail = howByStatus[first.Status], first.Detail
		case restarted:
			how = restartedItself
		}
		if how != "" {
			down = append(down, Down{Service: last.Service, Status: last.Status, How: how, Detail: detail, At: downAt(r, first)})
		}
	}
	return down
}

// afterRestart returns how a service stood after the restart, or its last state if that is not known.
func afterRestart(r *evidence.Record, last evidence.State) evidence.Readiness {
	if r.Restart != nil {
		for _, service := range r.Restart.Services {
			if service.Host == last.Host && service.Name == last.Name {
				return service
			}
		}
	}
	return evidence.Readiness{State: last}
}

func downAt(r *evidence.Record, first evidence.Readiness) time.Time {
	var observed time.Time
	if r.Observation != nil {
		observed = r.Observation.At
	}
	if r.Restart == nil {
		return observed
	}
	if first.Seconds > 0 && (first.Relapsed || first.Status != evidence.Active) {
		return evidence.After(r.Restart.Began, first.Seconds)
	}
	if r.Closing != nil {
		for _, change := range r.Closing.Changes {
			during := change.At.After(r.Restart.Ended) && change.At.Before(observed)
			if during && change.Host == first.Host && change.Name == first.Name {
				return change.At
			}
		}
	}
	return observed
}

func describeDown(down []Down) string {
	text := name(down[0].Service) + " " + down[0].How
	if down[0].Detail != "" {
		text += " (" + brief(down[0].Detail) + ")"
	}
	if len(down) > 1 {
		text += fmt.Sprintf(", and %s went down too", display.Count(len(down)-1, "other service"))
	}
	return text
}

// unready names a service that was up but did not get ready, or returns "".
func unready(r *evidence.Record) string {
	if r.Restart != nil {
		for _, service := range r.Restart.Services {
			if !service.Ready && service.Reason != "" {
				return fmt.Sprintf("%s was not ready (%s)", name(service.Service), brief(service.Reason))
			}
		}
	}
	return ""
}
