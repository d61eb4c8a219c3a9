package lab

import (
	"context"
	"encoding/json"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"time"

	"cimut/pkg/archive"
	"cimut/pkg/evidence"
	"cimut/pkg/plan"
	"cimut/pkg/report"
)

// Settings is a part of a campaign file.
type Settings = map[string]any

// Run is a campaign that has finished.
type Run struct {
	// Took is the time of the whole command, with its checks, fault-free runs and survey.
	Took    time.Duration
	Plan    *plan.Plan
	Records []*evidence.Record
	Report  *report.Report
}

// PaperWorkload returns the paper's workload, with further settings.
func PaperWorkload(more Settings) Settings {
	workload := Settings{"openstack": Settings{"scenario": "create-delete-server", "image": "halt", "flavor": "m1.small", "network": "private"}}
	maps.Copy(workload, more)
	return workload
}

// Campaign runs the paper's workload with every service of the lab watched, and exports the evidence under its name.
func (l *Lab) Campaign(ctx context.Context, name string, more Settings, flags ...string) (*Run, error) {
	script, err := filepath.Abs("deploy/lab/lab")
	if err != nil {
		return nil, err
	}
	host := Settings{"ssh": l.Login.SSH, "identity_file": l.Login.IdentityFile, "known_hosts": l.Login.KnownHosts, "sudo": true}
	settings := Settings{
		"targets":     []Settings{{"name": "lab", "cloud": os.Getenv("OS_CLOUD"), "hosts": []Settings{host}}},
		"source_root": "/opt/stack/nova",
		"services": Settings{"modules": Settings{
			"nova": "devstack@n-*", "neutron": "devstack@q-*", "cinder": "devstack@c-*",
			"glance": "devstack@g-api", "placement": "devstack@placement-api", "keystone": "devstack@keystone",
		}},
		"workload": PaperWorkload(nil),
		"recovery": Settings{"reset": `"$LAB_SCRIPT" reset`},
	}
	maps.Copy(settings, more)
	content, err := json.MarshalIndent(settings, "", " ")
	if err != nil {
		return nil, err
	}
	file, export := filepath.Join(l.Dir, name+".json"), filepath.Join(l.Dir, name)
	if err := os.WriteFile(file, content, 0o600); err != nil {
		return nil, err
	}
	cimut := func(args ...string) error {
		command := Command(ctx, l.Program("cimut"), args...)
		command.Env = slices.Concat(os.Environ(), l.Env, []string{"CIMUT_DATA_DIR=" + filepath.Join(l.Dir, "data"), "LAB_SCRIPT=" + script})
		if err := command.Run(); err != nil {
			return fmt.Errorf("cimut %s %s: %w", args[0], name, err)
		}
		return nil
	}
	began := time.Now()
	if err := cimut(append([]string{"run", file, "--fresh"}, flags...)...); err != nil {
		return nil, err
	}
	run := &Run{Took: time.Since(began)}
	if err := cimut("export", name, export); err != nil {
		return nil, err
	}
	if run.Plan, run.Records, err = archive.Read(export); err != nil {
		return nil, err
	}
	run.Report = report.Build(run.Plan, run.Records)
	return run, nil
}

// Entries returns the results that were reached in one of these modes.
func (r *Run) Entries(modes ...evidence.Mode) (entries []report.Entry) {
	for _, entry := range r.Report.Experiments {
		if slices.Contains(modes, entry.Mode) {
			entries = append(entries, entry)
		}
	}
	return entries
}
