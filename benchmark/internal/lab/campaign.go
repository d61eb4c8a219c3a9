package lab

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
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

// Watch returns the settings that watch only these services of Nova.
func Watch(services ...string) Settings { return Settings{"modules": Settings{"nova": services}} }

// Campaign runs the paper's workload with every service of the lab watched, and exports the evidence under its name.
// One that has finished in the lab's directory with the same settings is only read.
func (l *Lab) Campaign(ctx context.Context, name string, more Settings, flags ...string) (*Run, error) {
	content, err := l.campaignFile(more)
	if err != nil {
		return nil, err
	}
	export, run := filepath.Join(l.Dir, name), &Run{}
	if earlier, _ := os.ReadFile(export + ".json"); !bytes.Equal(earlier, content) || run.readTime(export) != nil {
		if err := l.runAndExport(ctx, name, content, flags); err != nil {
			return nil, err
		}
	}
	if err := run.readTime(export); err != nil {
		return nil, err
	}
	if run.Plan, run.Records, err = archive.Read(export); err != nil {
		return nil, err
	}
	run.Report = report.Build(run.Plan, run.Records)
	return run, nil
}

func (r *Run) readTime(export string) error {
	took, err := os.ReadFile(export + ".took")
	if err == nil {
		r.Took, err = time.ParseDuration(string(took))
	}
	return err
}

func (l *Lab) campaignFile(more Settings) ([]byte, error) {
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
	return json.MarshalIndent(settings, "", " ")
}

func (l *Lab) runAndExport(ctx context.Context, name string, content []byte, flags []string) error {
	script, err := filepath.Abs("deploy/lab/lab")
	if err != nil {
		return err
	}
	export := filepath.Join(l.Dir, name)
	if err := errors.Join(os.RemoveAll(export), os.RemoveAll(export+".took"), os.WriteFile(export+".json", content, 0o600)); err != nil {
		return err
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
	if err := cimut(append([]string{"run", export + ".json", "--fresh"}, flags...)...); err != nil {
		return err
	}
	took := time.Since(began)
	if err := cimut("export", name, export); err != nil {
		return err
	}
	return os.WriteFile(export+".took", []byte(took.String()), 0o600)
}

// Findings returns what the survey found.
func (r *Run) Findings() (findings *evidence.Findings) {
	for _, record := range r.Records {
		if record.Observation != nil && record.Observation.Findings != nil {
			findings = record.Observation.Findings
		}
	}
	return findings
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
