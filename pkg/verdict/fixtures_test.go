package verdict_test

import (
	"time"

	"cimut/pkg/evidence"
	"cimut/pkg/plan"
)

var (
	api     = evidence.Service{Host: "ctl", Name: "n-api", Module: "nova"}
	neutron = evidence.Service{Host: "ctl", Name: "q-svc", Module: "neutron"}
	restart = evidence.Scope{Level: evidence.LevelServices}
)

func at(seconds float64) time.Time {
	return time.Unix(1_800_000_000, 0).Add(time.Duration(seconds * float64(time.Second)))
}

// An edit changes a harmless experiment into the case under test.
type edit = func(*evidence.Record, *plan.Fault)

func experiment(edits ...edit) (*evidence.Record, *plan.Fault) {
	f := &plan.Fault{
		ID: "f", File: "nova/compute/api.py", Line: 84,
		Module: "nova", Probe: &plan.Probe{Slot: 7, Local: true},
	}
	states := []evidence.State{{Service: api, Status: evidence.Active, Invocation: "a"}, {Service: neutron, Status: evidence.Active, Invocation: "b"}}
	r := &evidence.Record{
		Experiment: evidence.Experiment{Kind: evidence.Fault, Target: "lab", Restart: evidence.Scope{Level: evidence.LevelNone}},
		Injection:  &evidence.Injection{At: at(0)},
		Restart: &evidence.Restart{Began: at(0), Ended: at(5), Services: []evidence.Readiness{
			{State: states[0], Ready: true, Seconds: 4}, {State: states[1], Ready: true},
		}},
		Shares: []evidence.Share{{Of: 1, Clients: 1, Steps: []evidence.Step{
			{Name: "create", Began: at(5), Seconds: 3, Result: evidence.OK},
			{Name: "list", Began: at(9), Seconds: 0.01, Result: evidence.OK},
		}}},
		Observation: &evidence.Observation{At: at(10), States: states, Activation: &evidence.Activation{Ran: true, Loaded: true, At: at(6)}},
		Reversion:   &evidence.Reversion{At: at(11), Restart: restart},
		Check:       &evidence.Check{Ended: at(18), Healthy: true},
		Closing:     &evidence.Closing{Usage: []evidence.Usage{{Service: api, CPUSeconds: new(1.0), PeakBytes: new(int64(200 << 20))}}},
	}
	for _, change := range edits {
		change(r, f)
	}
	return r, f
}

func faultFree(n int, edits ...edit) (records []*evidence.Record) {
	for range n {
		r, _ := experiment(edits...)
		r.Experiment.Kind = evidence.Baseline
		records = append(records, r)
	}
	return records
}

func stepEnds(index int, result evidence.Result) edit {
	return func(r *evidence.Record, _ *plan.Fault) { r.Shares[0].Steps[index].Result = result }
}

func stepTakes(index int, seconds float64) edit {
	return func(r *evidence.Record, _ *plan.Fault) { r.Shares[0].Steps[index].Seconds = seconds }
}

func ends(status evidence.Status) edit {
	return func(r *evidence.Record, _ *plan.Fault) { r.Observation.States[0].Status = status }
}

func logs(service evidence.Service, level, text string) edit {
	return func(r *evidence.Record, _ *plan.Fault) {
		r.Observation.Logs = append(r.Observation.Logs, evidence.LogGroup{Service: service, Level: level, Signature: text, Example: text, First: at(7)})
	}
}

func cold(r *evidence.Record, _ *plan.Fault)       { r.Experiment.Restart = restart }
func notHit(r *evidence.Record, _ *plan.Fault)     { r.Observation.Activation.Ran = false }
func notLoaded(r *evidence.Record, _ *plan.Fault)  { r.Observation.Activation = &evidence.Activation{} }
func notLocal(_ *evidence.Record, f *plan.Fault)   { f.Probe.Local = false }
func uncompiled(_ *evidence.Record, f *plan.Fault) { f.DoesNotCompile = true }
func staysSick(r *evidence.Record, _ *plan.Fault) {
	r.Check.Healthy, r.Check.Reason = false, "still 500"
}
func switched(r *evidence.Record, _ *plan.Fault) { r.Reversion.Restart.Level = evidence.LevelNone }

func answers500(r *evidence.Record, _ *plan.Fault) {
	r.Restart.Services[0].Ready, r.Restart.Services[0].Reason = false, "HTTP 500"
}
