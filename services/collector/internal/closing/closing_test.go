package closing

import (
	"fmt"
	"slices"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"

	"cimut/pkg/evidence"
)

var api = evidence.Service{Host: "node", Name: "api"}

func at(seconds float64) time.Time { return time.Unix(1000, int64(seconds*1e9)) }

func state(status evidence.Status, invocation string) evidence.State {
	return evidence.State{Service: api, Status: status, Invocation: invocation, PID: 1}
}

// steady is one sample a second from second -1, at half a core.
func steady(count int) []evidence.Sample {
	samples := make([]evidence.Sample, count)
	for i := range samples {
		samples[i] = evidence.Sample{At: at(float64(i - 1)), Services: []evidence.ServiceSample{{
			State: state(evidence.Active, "a"), CPU: new(50.0), Memory: new(int64(100 + i)),
		}}}
	}
	return samples
}

func workload(from, to float64) *evidence.Record {
	return &evidence.Record{
		Started: at(0), Injection: &evidence.Injection{At: at(0)}, Restart: &evidence.Restart{Ended: at(from)},
		Shares: []evidence.Share{{Ended: at(to)}}, Observation: &evidence.Observation{At: at(to + 0.1)},
	}
}

func closeAPI(r *evidence.Record, samples []evidence.Sample) (evidence.Closing, evidence.Detail) {
	return Close(r, []evidence.Service{api}, samples)
}

func TestCPUTimeNeedsEnoughSamples(t *testing.T) {
	restarted, startUp := workload(0.5, 4.5), steady(7)
	restarted.Restart.Scope.Level, startUp[2].Services[0].CPU = evidence.LevelServices, new(900.0)
	for name, c := range map[string]struct {
		record  *evidence.Record
		samples []evidence.Sample
		want    *float64
	}{
		"covered":                 {workload(0.5, 4.5), steady(7), new(2.0)},
		"last half second absent": {workload(0.5, 4.5), steady(6), new(2.0)},
		"start-up is left out":    {restarted, startUp, new(2.0)},
		"too short":               {workload(0.5, 1.5), steady(7), nil},
		"mostly unsampled":        {workload(0.5, 20), steady(7), nil},
	} {
		closing, _ := closeAPI(c.record, c.samples)
		if diff := cmp.Diff(c.want, closing.Usage[0].CPUSeconds); diff != "" {
			t.Errorf("%s: %s", name, diff)
		}
	}
}

func TestChangesJoinSamplesAndRecord(t *testing.T) {
	record, samples := workload(2.5, 5.5), steady(6)
	samples[0].Services[0].State = state(evidence.Crashed, "z") // the attempt before
	samples[4].Services[0].State = state(evidence.Active, "a")  // stale
	samples[5].Services[0].State = state(evidence.Active, "b")
	record.Restart.Services = []evidence.Readiness{{State: state(evidence.Active, "b")}}
	record.Observation.States = []evidence.State{state(evidence.Crashed, "b")}
	closing, _ := closeAPI(record, samples)
	var got []string
	for _, change := range closing.Changes {
		got = append(got, fmt.Sprint(change.At.Sub(at(0)).Round(time.Millisecond), " ", change.Status))
	}
	if diff := cmp.Diff([]string{"2.5s active", "5.6s failed"}, got); diff != "" {
		t.Error(diff)
	}
}

func TestReplacedWorkerCountsOnlyInItsOwnWindow(t *testing.T) {
	samples := steady(9)
	for i := range samples {
		worker := evidence.ProcessSample{PID: 2, Forked: at(-50)}
		if i > 3 {
			worker = evidence.ProcessSample{PID: 3, Forked: at(2.2)}
		}
		samples[i].Services[0].Processes = []evidence.ProcessSample{{PID: 1}, worker, {PID: 100 + i}}
	}
	for from, want := range map[float64]int{0.5: 1, 2.4: 0} {
		if closing, _ := closeAPI(workload(from, 6), samples); closing.Usage[0].WorkersReplaced != want {
			t.Errorf("from %v: %d workers replaced, want %d", from, closing.Usage[0].WorkersReplaced, want)
		}
	}
}

func TestCommandsSeenBeforeTheirExecAreNoWorkers(t *testing.T) {
	samples := steady(9)
	for _, i := range []int{2, 4, 5} {
		samples[i].Services[0].Processes = []evidence.ProcessSample{{PID: 1}, {PID: 100 + i, Forked: samples[i].At}}
	}
	if closing, _ := closeAPI(workload(0.5, 8), samples); closing.Usage[0].WorkersReplaced != 0 {
		t.Errorf("%d workers replaced", closing.Usage[0].WorkersReplaced)
	}
}

func TestLongAbortedAttemptStaysSmallAndShowsItsOutage(t *testing.T) {
	samples := steady(5000)
	samples[1234].Services[0].Status = evidence.Crashed
	closing, detail := closeAPI(&evidence.Record{Started: at(0)}, samples)
	series := detail.Series[0]
	if len(series.Seconds) > maxSeriesPoints || !slices.Contains(series.Status, evidence.Crashed) || len(closing.Changes) != 2 || closing.Usage != nil {
		t.Errorf("%d points; %+v", len(series.Seconds), closing)
	}
}
