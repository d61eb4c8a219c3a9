package collector

import (
	"slices"
	"testing"

	"cimut/pkg/evidence"
)

func TestARequestIDThatIsUsedAgainHidesNoLogs(t *testing.T) {
	record := &evidence.Record{
		Experiment: evidence.Experiment{HungRequests: []string{"old", "fixed"}},
		Shares:     []evidence.Share{{Steps: []evidence.Step{{RequestID: "fixed"}}}},
	}
	if got := earlierRequests(record); !slices.Equal(got, []string{"old"}) {
		t.Errorf("got %q", got)
	}
}
