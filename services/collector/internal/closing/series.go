package closing

import (
	"slices"
	"time"

	"cimut/pkg/evidence"
)

// These bound an attempt's series: all together, and each alone.
const (
	maxDetailPoints = 6000
	maxSeriesPoints = 240
)

// series merges neighbouring points until they fit. A merged point keeps the mean CPU, the peak memory
// and any status other than active, so that a short outage still shows.
func series(started time.Time, service evidence.Service, history []point, limit int) evidence.Series {
	limit = min(max(limit, 2), maxSeriesPoints)
	result := evidence.Series{Service: service}
	for points := range slices.Chunk(history, (len(history)+limit-1)/limit) {
		status := evidence.Active
		var cpu *float64
		var sum, rates float64
		for _, p := range points {
			if p.Status != evidence.Active {
				status = p.Status
			}
			if p.CPU != nil {
				sum, rates = sum+*p.CPU, rates+1
				cpu = new(sum / rates)
			}
		}
		result.Seconds = append(result.Seconds, float64(points[0].at.Sub(started).Milliseconds())/1000)
		result.Status = append(result.Status, status)
		result.CPU = append(result.CPU, cpu)
		result.Memory = append(result.Memory, peakBytes(points, points[0].at, points[len(points)-1].at))
	}
	return result
}
