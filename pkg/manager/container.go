package manager

import (
	"context"
	"fmt"
	"strings"

	"cimut/pkg/campaign"
	"cimut/pkg/evidence"
	"cimut/pkg/plan"
	"cimut/pkg/remote"
	"cimut/pkg/target"
)

// containers manages the containers of Docker or Podman.
type containers struct{ engine campaign.Manager }

func (c containers) functions() string {
	return "engine=" + string(c.engine) + "\n" + script("tree") + script("unit") + script("container")
}

func (containers) reportsAsRoot() bool { return true }

func (containers) parse(report string) []unit {
	var units []unit
	for line := range strings.Lines(report) {
		fields := strings.Fields(line)
		if len(fields) < 4 {
			continue
		}
		name := fields[0]
		u := unit{names: []string{name}, exists: len(fields) > 7, owns: func(group string) bool { return group == name }}
		u.state = evidence.State{Status: evidence.Inactive, Detail: "no such container"}
		if u.exists {
			u.claimed = number(fields[2])
			u.state = evidence.State{PID: u.claimed, Restarts: number(fields[6]), Invocation: strings.Trim(fields[7], `"`)}
			u.state.Status, u.state.Detail = containerStatus(fields[3], fields[4], fields[5] == "true")
		}
		units = append(units, u)
	}
	return units
}

func containerStatus(status, exitCode string, outOfMemory bool) (evidence.Status, string) {
	ending := "exit-code " + exitCode
	if outOfMemory {
		ending = "oom-kill " + exitCode
	}
	switch {
	case status == "running":
		return evidence.Active, ""
	case status == "restarting":
		return evidence.Starting, autoRestart + " after " + ending
	case exitCode != "0":
		return evidence.Crashed, ending
	default:
		return evidence.Inactive, status
	}
}

// checkRights has no rights to check, since the report took root already. It refuses containers that a restart would destroy.
func (c containers) checkRights(ctx context.Context, host *target.Host, services []plan.Service) error {
	const check = ` inspect --type container -f '{{if .HostConfig.AutoRemove}}{{.Name}}{{end}}' -- "$@"`
	output, err := host.Remote.Output(ctx, remote.Command{Script: string(c.engine) + check, Args: namesOf(services), Root: true})
	if err != nil {
		return fmt.Errorf("checking the containers: %w", err)
	}
	if fleeting := strings.Fields(strings.ReplaceAll(string(output), "/", "")); len(fleeting) > 0 {
		return fmt.Errorf("%s would be removed by a restart: run without --rm, or leave out of services.modules", strings.Join(fleeting, ", "))
	}
	return nil
}
