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
	"strings"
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

func target(name string, env func(string) string) Settings {
	host := Settings{"ssh": env("LAB_USER") + "@" + env("LAB_HOST"), "identity_file": env("LAB_KEY"), "known_hosts": env("LAB_KNOWN_HOSTS"), "sudo": true}
	return Settings{"name": name, "cloud": env("OS_CLOUD"), "hosts": []Settings{host}}
}

// Copies boots the labs with these values of LAB_ID, and returns the settings that spread a campaign over them.
func Copies(ctx context.Context, ids []string) (Settings, error) {
	var targets []Settings
	for _, id := range ids {
		up := Command(ctx, "env", "LAB_ID="+id, "deploy/lab/lab", "up")
		up.Stdout = nil
		exports, err := up.Output()
		if err != nil {
			return nil, fmt.Errorf("boot lab %s: %w", id, err)
		}
		env := map[string]string{}
		for word := range strings.FieldsSeq(string(exports)) {
			name, value, _ := strings.Cut(word, "=")
			env[name] = value
		}
		lab := target(id, func(name string) string { return env[name] })
		lab["clouds_file"] = env["OS_CLIENT_CONFIG_FILE"]
		targets = append(targets, lab)
	}
	return Settings{"targets": targets, "recovery": Settings{"reset": `LAB_ID=$CIMUT_TARGET "$LAB_SCRIPT" reset`}}, nil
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
	settings := Settings{
		"targets":     []Settings{target("lab", os.Getenv)},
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
