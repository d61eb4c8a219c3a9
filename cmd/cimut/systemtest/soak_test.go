//go:build integration

package systemtest

import (
	"encoding/json"
	"fmt"
	"net/http"
	"os"
	"slices"
	"testing"
	"time"

	"cimut/pkg/daemon"
)

type vitals struct {
	goroutines, files, heapKB []int
	status                    []time.Duration
}

// TestSoak compares the early and the late part of a long campaign. CIMUT_SOAK sets the number of experiments.
func TestSoak(t *testing.T) {
	experiments := setting("CIMUT_SOAK", 200)
	s := newStage(t)
	s.flags = nil
	health := freeAddress()
	run := s.cimut("run", s.campaign(fmt.Sprintf("repeats: %d%s", experiments/2, ordering), "error", "harmless"), "--health", health)
	eventually(t, "the run has begun", func() bool { return run.ended() || len(run.stderr.String()) > 500 })
	fifths := make([]vitals, 6)
	for ; !run.ended(); time.Sleep(time.Duration(experiments) * time.Millisecond) {
		asked := time.Now()
		v := &fifths[s.status().Done*5/experiments]
		v.status = append(v.status, time.Since(asked))
		files, _ := os.ReadDir(fmt.Sprintf("/proc/%d/fd", run.command.Process.Pid))
		if response, err := http.Get("http://" + health + "/healthz"); err == nil {
			var now daemon.Health
			check(t, json.NewDecoder(response.Body).Decode(&now))
			response.Body.Close()
			v.goroutines, v.files, v.heapKB = append(v.goroutines, now.Goroutines), append(v.files, len(files)), append(v.heapKB, int(now.HeapBytes>>10))
		}
	}
	run.exits(0)
	s.judged(experiments/2, "error", "harmless")
	s.restored()
	for i, v := range fifths[:5] {
		t.Logf("fifth %d: %d goroutines, %d open files, %d KB live heap, status in %s",
			i+1, median(v.goroutines), median(v.files), median(v.heapKB), median(v.status))
	}
	early, late := fifths[1], fifths[4]
	if median(late.goroutines) > median(early.goroutines)+30 || median(late.files) > median(early.files)+15 ||
		median(late.heapKB) > median(early.heapKB)*3/2+32<<10 {
		t.Error("goroutines, open files or memory grow with the campaign")
	}
}

func median[T int | time.Duration](values []T) T {
	return slices.Sorted(slices.Values(values))[len(values)/2]
}
