package collector

import (
	"time"

	"cimut/pkg/evidence"
)

// unnamedStep stands in when a workload kept no step: its hits must not read as never reached.
const unnamedStep = "workload"

// reached says when each slot was hit, from the hits of a survey's three phases.
func reached(shares []evidence.Share, startUp, exercised, idle []evidence.Hit) map[int]evidence.Reach {
	reaches := map[int]evidence.Reach{}
	for _, hit := range startUp {
		reaches[hit.Slot] = evidence.Reach{StartUp: true}
	}
	for slot, at := range evidence.FirstHits(exercised) {
		reaches[slot] = evidence.Reach{StartUp: reaches[slot].StartUp, Step: stepAt(shares, at)}
	}
	for _, hit := range idle {
		reach := reaches[hit.Slot]
		reach.Idle = true
		reaches[hit.Slot] = reach
	}
	return reaches
}

// stepAt names the step that was running at a time, or else the nearest.
func stepAt(shares []evidence.Share, at time.Time) string {
	name, nearest := unnamedStep, time.Duration(-1)
	for _, share := range shares {
		for _, step := range share.Steps {
			distance := max(step.Began.Sub(at), at.Sub(step.Ended()), 0)
			if step.Result != evidence.Skipped && (nearest < 0 || distance < nearest) {
				name, nearest = step.Name, distance
			}
		}
	}
	return name
}
