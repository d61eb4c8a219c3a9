package influx

import (
	"fmt"
	"strings"
	"time"

	"github.com/influxdata/influxdb-client-go/v2/api/write"

	"cimut/pkg/event"
	"cimut/pkg/evidence"
	"cimut/pkg/plan"
	"cimut/pkg/verdict"
)

// RecordPoints turns a finished attempt into the measurements experiment, event, step and restart.
func RecordPoints(p *plan.Plan, r *evidence.Record, normal *verdict.Normal) []*write.Point {
	labels := tags{"campaign": p.Campaign.Name, "target": r.Experiment.Target, "kind": string(r.Experiment.Kind)}
	if r.Experiment.CrossCheck {
		labels["kind"] = "cross-check"
	}
	var points []*write.Point
	add := func(measurement string, at time.Time, more tags, values fields) {
		if !at.IsZero() {
			values["attempt"], values["fault"] = r.Experiment.String(), r.Experiment.Fault
			points = append(points, point(measurement, at, values, labels, more))
		}
	}
	outcome, values := experiment(p, r, normal)
	add("experiment", r.Started, outcome, values)
	for kind, at := range moments(r) {
		add("event", at, tags{"event": string(kind)}, fields{})
	}
	addSteps := func(phase string, steps []evidence.Step) {
		for _, step := range steps {
			add("step", step.Began, tags{"step": step.Name, "result": string(step.Result), "phase": phase},
				fields{"seconds": step.Seconds, "client": step.Client, "message": step.Message, "request_id": step.RequestID})
		}
	}
	for _, share := range r.Shares {
		addSteps("workload", share.Steps)
	}
	if r.Check != nil {
		addSteps("health", r.Check.Steps)
	}
	for phase, restart := range map[string]*evidence.Restart{"inject": r.Restart, "restore": r.Recovery} {
		if restart == nil {
			continue
		}
		for _, service := range restart.Services {
			if service.Restarted {
				add("restart", restart.Began, tags{"node": service.Host, "module": service.Module, "service": service.Name, "phase": phase},
					fields{"seconds": service.Seconds, "ready": count(service.Ready)})
			}
		}
	}
	return points
}

func experiment(p *plan.Plan, r *evidence.Record, normal *verdict.Normal) (tags, fields) {
	labels := tags{"mode": string(r.Experiment.Mode)}
	values := fields{"seconds": r.Finished.Sub(r.Started).Seconds(), "ended": r.Finished.UnixMilli(), "title": string(r.Experiment.Kind)}
	if r.Check != nil {
		values["healthy"] = count(r.Check.Healthy)
	}
	f := p.Fault(r.Experiment.Fault)
	if f == nil {
		return labels, values
	}
	judgement := verdict.Judge(r, f, normal)
	labels["verdict"], labels["module"] = string(judgement.Verdict), f.Module
	var flags []string
	for _, flag := range judgement.Flags {
		flags = append(flags, string(flag))
	}
	// Grafana renders an annotation's text as HTML.
	values["title"] = strings.NewReplacer("&", "&amp;", "<", "&lt;", ">", "&gt;").Replace(fmt.Sprintf("%s: %s", f.ID, judgement.Verdict))
	values["reason"], values["failure"], values["flags"] = judgement.Reason, string(judgement.Failure), strings.Join(flags, ",")
	values["services_down"] = len(judgement.ServicesDown)
	values["activation_seconds"], values["symptom_seconds"] = judgement.Times.Activation, judgement.Times.Symptom
	values["detection_seconds"], values["recovery_seconds"] = judgement.Times.Detection, judgement.Times.Recovery
	return labels, values
}

// moments returns when each event of an attempt happened.
func moments(r *evidence.Record) map[event.Kind]time.Time {
	at := map[event.Kind]time.Time{event.Started: r.Started, event.Finished: r.Finished}
	if r.Injection != nil {
		at[event.Injected] = r.Injection.At
	}
	if r.Restart != nil {
		at[event.Restarted] = r.Restart.Ended
	}
	for _, share := range r.Shares {
		at[event.Exercised] = share.Ended
	}
	if r.Observation != nil {
		at[event.Observed] = r.Observation.At
	} else if len(r.Troubles) > 0 {
		at[event.Aborted] = r.Troubles[0].At
	}
	if r.Reversion != nil {
		at[event.Reverted] = r.Reversion.At
	}
	if r.Recovery != nil {
		at[event.Recovered] = r.Recovery.Ended
	}
	if r.Check != nil {
		at[event.Checked] = r.Check.Ended
	}
	return at
}
