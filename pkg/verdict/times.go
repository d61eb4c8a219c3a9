package verdict

import (
	"math"
	"time"

	"cimut/pkg/evidence"
	"cimut/pkg/plan"
)

// Times holds delays in seconds. One is nil if the thing did not happen, or was not timed.
type Times struct {
	// Activation, Symptom and Detection count from the injection. A symptom is a failed step or
	// a service going down; detection is what an operator could see, in the logs or in a status.
	Activation *float64 `json:"activation"`
	Symptom    *float64 `json:"symptom"`
	Detection  *float64 `json:"detection"`
	// Recovery counts from the restore until health was proven.
	Recovery *float64 `json:"recovery"`
	// CheckToError counts from a failed check to the API error that followed it.
	CheckToError *float64 `json:"check_to_error,omitempty"`
}

func measureTimes(r *evidence.Record, f *plan.Fault, j *Judgement, failed []evidence.Step) Times {
	if r.Injection == nil {
		return Times{}
	}
	var down time.Time
	for _, service := range j.ServicesDown {
		down = earlier(down, service.At)
	}
	symptom, detection := down, down
	if len(failed) > 0 {
		symptom = earlier(symptom, failed[0].Ended())
	}
	for _, group := range j.NewErrors {
		detection = earlier(detection, group.First)
	}
	activation, _ := activatedAt(r, f)
	return Times{
		Activation: between(r.Injection.At, activation),
		Symptom:    between(r.Injection.At, symptom),
		Detection:  between(r.Injection.At, detection),
	}
}

// earlier ignores a zero time.
func earlier(a, b time.Time) time.Time {
	if a.IsZero() || !b.IsZero() && b.Before(a) {
		return b
	}
	return a
}

// between is never negative, though the two times may come from different clocks.
func between(from, to time.Time) *float64 {
	if from.IsZero() || to.IsZero() {
		return nil
	}
	return new(max(0, math.Round(to.Sub(from).Seconds()*1000)/1000))
}
