package settle

import (
	"context"
	"testing"
	"testing/synctest"
	"time"

	"cimut/pkg/evidence"
	"cimut/pkg/manager"
	"cimut/pkg/plan"
	"cimut/pkg/target"
	"cimut/services/restarter/internal/signs"
)

type allGood struct{}

func (allGood) Read(_ context.Context, subjects []signs.Subject) []signs.Finding {
	return make([]signs.Finding, len(subjects))
}

// These are systemd's accounts of a unit with Restart=always, which the sample service has no manager to give.
func TestARelapseEndsTheWaitUnlessTheServiceMayStillRecover(t *testing.T) {
	run := func(restarts int) manager.Activity {
		return manager.Activity{Status: evidence.Active, Invocation: string(rune('a' + restarts)), Restarts: restarts}
	}
	between := manager.Activity{Status: evidence.Starting, Detail: "auto-restart after exit-code 1"}
	for name, test := range map[string]struct {
		looks          []manager.Activity
		patient, ready bool
	}{
		"seen between two starts":        {[]manager.Activity{between, run(1)}, false, false},
		"over before the first look":     {[]manager.Activity{run(1)}, false, false},
		"once, after a restore":          {[]manager.Activity{between, run(1)}, true, true},
		"over and over, after a restore": {[]manager.Activity{between, run(forgivenRelapses + 1)}, true, false},
	} {
		looks := test.looks
		watch := New(Config{
			Hosts: []*target.Host{{Services: []plan.Service{{}}}}, Signs: allGood{}, Began: time.Now(), Patient: test.patient,
			Inspect: func(context.Context) ([]manager.Snapshot, error) {
				look := looks[:1]
				if len(looks) > 1 {
					looks = looks[1:]
				}
				return []manager.Snapshot{{Services: look}}, nil
			},
		})
		watch.Restarted([]evidence.Service{{}})
		err := watch.Wait(t.Context())
		if got := watch.Readiness()[0]; err != nil || got.Ready != test.ready || got.Relapsed == test.ready {
			t.Errorf("%s: %+v, %v", name, got, err)
		}
	}
}

// lateSign is missing until its time has come.
type lateSign struct {
	at      time.Time
	bounded bool
}

func (s lateSign) Read(context.Context, []signs.Subject) []signs.Finding {
	if time.Now().Before(s.at) {
		return []signs.Finding{{Missing: "a heartbeat", Bounded: s.bounded}}
	}
	return []signs.Finding{{}}
}

func TestAWaitWithAnEndOfItsOwnIsNoStall(t *testing.T) {
	for _, bounded := range []bool{true, false} {
		synctest.Test(t, func(t *testing.T) {
			watch := New(Config{
				Hosts: []*target.Host{{Services: []plan.Service{{}}}}, Signs: lateSign{time.Now().Add(30 * time.Second), bounded}, Began: time.Now(),
				Inspect: func(context.Context) ([]manager.Snapshot, error) {
					return []manager.Snapshot{{Services: []manager.Activity{{Status: evidence.Active}}}}, nil
				},
			})
			watch.Restarted([]evidence.Service{{}})
			err := watch.Wait(t.Context())
			if got := watch.Readiness()[0]; err != nil || got.Ready != bounded {
				t.Errorf("bounded %v: %+v, %v", bounded, got, err)
			}
		})
	}
}
