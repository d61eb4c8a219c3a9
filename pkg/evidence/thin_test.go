package evidence

import (
	"slices"
	"testing"
)

func TestThinningTheLogsLeavesOneGap(t *testing.T) {
	r := Record{Observation: &Observation{Logs: make([]LogGroup, 8)}}
	r.Thin()
	r.Thin()
	if got := r.Observation; len(got.Logs) != 2 || !slices.Equal(got.LogGaps, []string{thinnedLogs}) {
		t.Errorf("%d groups are left, with the gaps %q", len(got.Logs), got.LogGaps)
	}
}
