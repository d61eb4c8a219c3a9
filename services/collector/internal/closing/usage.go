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

// workersReplaced pairs the workers that ended with those forked inside the window by the same master.
// A pool that only grows or only shrinks has replaced none.
func workersReplaced(points []point, from, to time.Time) int {
	var ended, forked int
	for i := 1; i < len(points); i++ {
		before, now := points[i-1], points[i]
		if now.at.Before(from) || now.at.After(to) || now.PID != before.PID || now.Invocation != before.Invocation {
			continue
		}
		earlier := map[int]bool{}
		for _, process := range before.Processes {
			if !process.Forked.IsZero() {
				earlier[process.PID] = true
			}
		}
		for _, process := range now.Processes {
			if !earlier[process.PID] && process.Forked.After(from) {
				forked++
			}
			delete(earlier, process.PID)
		}
		ended += len(earlier)
	}
	return min(ended, forked)
}
