package closing

import (
	"math"
	"time"

	"cimut/pkg/evidence"
)

// CPU time is given only when samples cover this much of the workload: less would be a guess.
const (
	minCovered      = 2 * time.Second
	minCoveredShare = 0.6
)

// usage covers the workload. The wait for periodic tasks is left out, as its length differs between attempts.
func usage(record *evidence.Record, service evidence.Service, points []point) (evidence.Usage, bool) {
	if record.Restart == nil || record.Observation == nil {
		return evidence.Usage{}, false
	}
	from, to := record.Restart.Ended, record.Restart.Ended
	for _, share := range record.Shares {
		if share.Ended.After(to) {
			to = share.Ended
		}
	}
	usage := evidence.Usage{
		Service:         service,
		CPUSeconds:      cpuSeconds(points, from, to, record.Restart.Scope.Restarts()),
		PeakBytes:       peakBytes(points, from, record.Observation.At),
		WorkersReplaced: workersReplaced(points, from, record.Observation.At),
	}
	return usage, usage != evidence.Usage{Service: service}
}

// cpuSeconds adds up each sample's rate over its part of the window, and fills gaps with the mean.
func cpuSeconds(points []point, from, to time.Time, restarted bool) *float64 {
	var covered time.Duration
	var seconds float64
	for i := 1; i < len(points); i++ {
		began, ended := points[i-1].at, points[i].at
		// An interval that began during the restart holds the cost of starting.
		if points[i].CPU == nil || restarted && began.Before(from) {
			continue
		}
		if overlap := min(ended.Sub(from), to.Sub(from)) - max(began.Sub(from), 0); overlap > 0 {
			covered += overlap
			seconds += *points[i].CPU / 100 * overlap.Seconds()
		}
	}
	share := covered.Seconds() / to.Sub(from).Seconds()
	if covered < minCovered || share < minCoveredShare {
		return nil
	}
	return new(math.Round(seconds/share*1000) / 1000)
}

func peakBytes(points []point, from, to time.Time) *int64 {
	var peak *int64
	for _, p := range points {
		if p.Memory != nil && !p.at.Before(from) && !p.at.After(to) && (peak == nil || *p.Memory > *peak) {
			peak = p.Memory
		}
	}
	return peak
}

// workersReplaced counts the workers that the same master forked, inside the window, into the place of one that had ended.
// A child that took nobody's place leaves none when it ends: it may be a command, seen between its fork and its exec.
func workersReplaced(points []point, from, to time.Time) (replaced int) {
	vacant, extra := 0, map[int]bool{}
	for i := 1; i < len(points); i++ {
		before, now := points[i-1], points[i]
		if now.at.Before(from) || now.at.After(to) || now.PID != before.PID || now.Invocation != before.Invocation {
			continue
		}
		ended := map[int]bool{}
		for _, process := range before.Processes {
			if !process.Forked.IsZero() {
				ended[process.PID] = true
			}
		}
		var forked []int
		for _, process := range now.Processes {
			if !ended[process.PID] && process.Forked.After(from) {
				forked = append(forked, process.PID)
			}
			delete(ended, process.PID)
		}
		for pid := range ended {
			if !extra[pid] {
				vacant++
			}
		}
		successors := min(vacant, len(forked))
		replaced, vacant = replaced+successors, vacant-successors
		for _, pid := range forked[successors:] {
			extra[pid] = true
		}
	}
	return replaced
}
