package instrument

import (
	"context"
	"fmt"
	"testing"

	"cimut/pkg/fault"
	"cimut/pkg/loopback"
	"cimut/pkg/plan"
	"cimut/pkg/remote"
	"cimut/pkg/target"
)

const subjectPath = "/srv/subject.py"

type fataler interface {
	Helper()
	Fatalf(string, ...any)
}

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func localHost(t *testing.T) *target.Host {
	server := must(loopback.Start(t.TempDir()))
	client := remote.New(server.Config())
	t.Cleanup(func() { client.Close(); server.Close() })
	return &target.Host{Remote: client}
}

func planOf(operator string, edits ...[]fault.Splice) *plan.Plan {
	p := &plan.Plan{Sources: map[string]plan.Source{subjectPath: {}}}
	for i, splices := range edits {
		p.Faults = append(p.Faults, plan.Fault{ID: fmt.Sprint(i), Operator: operator, Changes: plan.Changes{subjectPath: splices}})
	}
	return p
}

func prepare(t fataler, p *plan.Plan, source []byte, host *target.Host) *plan.Plan {
	t.Helper()
	if err := Prepare(context.Background(), p, map[string][]byte{subjectPath: source}, host); err != nil {
		t.Fatalf("%v", err)
	}
	return p
}
