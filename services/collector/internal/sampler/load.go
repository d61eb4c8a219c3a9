package sampler

import (
	"math"
	"time"

	"cimut/pkg/evidence"
	"cimut/pkg/procstat"
)

// units are the host's own units in /proc.
type units struct{ ticksPerSecond, pageBytes int64 }

// reading is a snapshot together with whose processes are whose.
type reading struct {
	snapshot
	at     time.Time
	states []evidence.State
	// members holds the pids of each service, in order.
	members map[string][]int
}

// sample compares a reading with the one before it, which is nil for the first of a connection.
func (u units) sample(before, now *reading) evidence.Sample {
	sample := evidence.Sample{At: now.at, Node: evidence.Load{Memory: now.memory}}
	if before != nil && before.busy != nil && now.busy != nil {
		sample.Node.CPU = u.percent(*now.busy-*before.busy, before, now)
	}
	for _, state := range now.states {
		sample.Services = append(sample.Services, u.service(state, before, now))
	}
	return sample
}

func (u units) service(state evidence.State, before, now *reading) evidence.ServiceSample {
	service := evidence.ServiceSample{State: state}
	if len(now.members[state.Name]) == 0 {
		return service
	}
	service.Memory = new(int64(0))
	for _, pid := range now.members[state.Name] {
		p := now.processes[pid]
		sample := evidence.ProcessSample{PID: pid, Parent: p.Parent, Memory: new(p.Pages * u.pageBytes)}
		if earlier, ok := before.find(p); ok {
			sample.CPU = u.percent(p.Own-earlier.Own, before, now)
		}
		if p.Forked && p.Parent == state.PID {
			age := now.uptime - float64(p.Started)/float64(u.ticksPerSecond)
			sample.Forked = evidence.After(now.at, -age).Truncate(time.Millisecond)
		}
		*service.Memory += *sample.Memory
		service.Processes = append(service.Processes, sample)
	}
	if main, alive := now.processes[state.PID]; alive {
		if _, same := before.find(main); same {
			service.CPU = u.percent(u.serviceTicks(state.Name, before, now), before, now)
		}
	}
	return service
}

// serviceTicks is the CPU time between two readings, with that of children too short-lived to be seen.
func (u units) serviceTicks(service string, before, now *reading) int64 {
	var own, reaped int64
	for _, pid := range now.members[service] {
		p := now.processes[pid]
		earlier, known := before.find(p)
		if known || float64(p.Started+1) >= before.uptime*float64(u.ticksPerSecond) {
			own += p.Own - earlier.Own
			reaped += p.Reaped - earlier.Reaped
		}
	}
	// A parent inherits the whole time of a child that ends, part of which is already counted.
	for _, pid := range before.members[service] {
		p := before.processes[pid]
		if _, alive := now.find(p); !alive {
			reaped -= p.Own + p.Reaped
		}
	}
	return own + max(reaped, 0)
}

// find returns the same process in this reading; a reused pid is another process.
func (r *reading) find(p procstat.Process) (procstat.Process, bool) {
	if r != nil {
		if found, ok := r.processes[p.PID]; ok && found.Started == p.Started {
			return found, true
		}
	}
	return procstat.Process{}, false
}

func (u units) percent(ticks int64, before, now *reading) *float64 {
	seconds := now.uptime - before.uptime
	if seconds <= 0 || ticks < 0 {
		return nil
	}
	return new(math.Round(float64(ticks)/float64(u.ticksPerSecond)/seconds*1e4) / 100)
}
