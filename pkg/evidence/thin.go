package evidence

import "slices"

const thinnedLogs = "some kinds of entry were left out, to fit the evidence into one message"

// Thin drops about half of the record's kept steps, or else of its logs, and reports whether anything went.
// The totals stay, and so does each share's first step of every result.
func (r *Record) Thin() (thinned bool) {
	r.Shares = slices.Clone(r.Shares)
	for i, share := range r.Shares {
		seen := map[Result]bool{}
		r.Shares[i].Steps = nil
		for j, step := range share.Steps {
			if j < len(share.Steps)/2 || !seen[step.Result] {
				r.Shares[i].Steps = append(r.Shares[i].Steps, step)
			}
			seen[step.Result] = true
		}
		thinned = thinned || len(r.Shares[i].Steps) < len(share.Steps)
	}
	if r.Observation != nil && r.Observation.Findings != nil && len(r.Restart.Hits) > 0 {
		restart := *r.Restart
		restart.Hits = nil // the findings hold them
		r.Restart, thinned = &restart, true
	}
	if !thinned && r.Observation != nil && len(r.Observation.Logs) > 0 {
		observation := *r.Observation
		observation.Logs = observation.Logs[:len(observation.Logs)/2]
		if !slices.Contains(observation.LogGaps, thinnedLogs) {
			observation.LogGaps = append(slices.Clip(observation.LogGaps), thinnedLogs)
		}
		r.Observation, thinned = &observation, true
	}
	return thinned
}
