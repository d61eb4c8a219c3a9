package workload

import (
	"cimut/pkg/plan"
	"cimut/pkg/remote"
	"cimut/services/workload/internal/openstack"
)

const maxSessions = 256

type sessionKey struct{ run, target string }

// session returns nil for a workload without OpenStack steps.
func (w *worker) session(p *plan.Plan, target string) *openstack.Session {
	if p.Campaign.Workload.OpenStack == nil {
		return nil
	}
	key, session := sessionKey{p.Run, target}, openstack.NewSession(p, target, w.gateway(p, target))
	w.sessions.ContainsOrAdd(key, session)
	if kept, ok := w.sessions.Get(key); ok {
		return kept
	}
	return session
}

// gateway returns the host that carries a target's requests, or nil if they go directly.
func (w *worker) gateway(p *plan.Plan, target string) *remote.Client {
	if t := p.Target(target); t.ViaSSH {
		return w.env.Pool.Get(t.Hosts[0].Config)
	}
	return nil
}
