package workload

import (
	"slices"
	"sync"

	"cimut/pkg/plan"
	"cimut/pkg/remote"
	"cimut/services/workload/internal/openstack"
)

const maxSessions = 256

// sessions keeps a login for each target of the latest runs, so that an experiment need not begin with one.
type sessions struct {
	mutex sync.Mutex
	kept  []keptSession
}

type keptSession struct {
	run, target string
	session     *openstack.Session
}

// session returns nil for a workload without OpenStack steps.
func (w *worker) session(p *plan.Plan, target string) *openstack.Session {
	if p.Campaign.Workload.OpenStack == nil {
		return nil
	}
	s := &w.sessions
	s.mutex.Lock()
	defer s.mutex.Unlock()
	if at := slices.IndexFunc(s.kept, func(k keptSession) bool { return k.run == p.Run && k.target == target }); at >= 0 {
		return s.kept[at].session
	}
	if len(s.kept) == maxSessions {
		s.kept = slices.Delete(s.kept, 0, 1)
	}
	session := openstack.NewSession(p, target, w.gateway(p, target))
	s.kept = append(s.kept, keptSession{p.Run, target, session})
	return session
}

// gateway returns the host that carries a target's requests, or nil if they go directly.
func (w *worker) gateway(p *plan.Plan, target string) *remote.Client {
	if t := p.Target(target); t.ViaSSH {
		return w.env.Pool.Get(t.Hosts[0].Config)
	}
	return nil
}
