package manager

import (
	"context"
	"fmt"
	"strconv"
	"strings"

	"cimut/pkg/campaign"
	"cimut/pkg/evidence"
	"cimut/pkg/plan"
	"cimut/pkg/remote"
	"cimut/pkg/target"
)

type systemd struct{}

func (systemd) functions() string   { return script("sudo") + script("unit") + script("systemd") }
func (systemd) reportsAsRoot() bool { return false }

// parse reads the output of systemctl show.
func (systemd) parse(report string) []unit {
	var units []unit
	for block := range strings.SplitSeq(strings.TrimSpace(report), "\n\n") {
		properties := map[string]string{}
		for line := range strings.SplitSeq(block, "\n") {
			key, value, _ := strings.Cut(line, "=")
			properties[key] = value
		}
		if properties["Id"] != "" {
			units = append(units, systemdUnit(properties))
		}
	}
	return units
}

func systemdUnit(properties map[string]string) unit {
	group := properties["ControlGroup"]
	u := unit{
		exists: properties["LoadState"] == "loaded",
		owns:   func(file string) bool { return group != "" && strings.Contains(file, group+"/") },
	}
	for name := range strings.FieldsSeq(properties["Id"] + " " + properties["Names"]) {
		u.names = append(u.names, strings.TrimSuffix(name, ".service"))
	}
	u.state.Status, u.state.Detail = systemdStatus(properties)
	u.state.Invocation = properties["InvocationID"]
	u.state.PID, u.state.Restarts = number(properties["MainPID"]), number(properties["NRestarts"])
	u.claimed = u.state.PID
	return u
}

func systemdStatus(properties map[string]string) (evidence.Status, string) {
	ending := properties["Result"] + " " + properties["ExecMainStatus"]
	switch active := properties["ActiveState"]; {
	case active == "active" || active == "reloading" || active == "refreshing":
		return evidence.Active, ""
	case strings.HasPrefix(properties["SubState"], "auto-restart"):
		return evidence.Starting, autoRestart + " after " + ending
	case active == "activating":
		return evidence.Starting, properties["SubState"]
	case number(properties["Job"]) != 0:
		// As just after a boot, while the units before it start.
		return evidence.Starting, "queued"
	case active == "failed" || (active == "deactivating" && properties["Result"] != "success"):
		return evidence.Crashed, ending
	case properties["LoadState"] != "loaded":
		return evidence.Inactive, properties["LoadState"]
	default:
		return evidence.Inactive, properties["SubState"]
	}
}

const autoRestart = "auto-restart"

// Looping reports whether a service has died and its manager is about to start it again.
func Looping(state evidence.State) bool { return strings.HasPrefix(state.Detail, autoRestart) }

// number is 0 for systemd's many ways to say that it does not know.
func number(text string) int {
	value, err := strconv.ParseInt(text, 10, 32)
	if err != nil {
		return 0
	}
	return int(value)
}

func (s systemd) checkRights(ctx context.Context, host *target.Host, services []plan.Service) error {
	const check = `id -un; [ "$(id -u)" = 0 ] || for name; do granted restart "$name" >/dev/null || printf '%s\n' "$name"; done`
	output, err := host.Remote.Output(ctx, remote.Command{Script: s.functions() + check, Args: namesOf(services), Root: true})
	if err != nil {
		return fmt.Errorf("checking the right to restart services: %w", err)
	}
	user, refused, _ := strings.Cut(strings.TrimSpace(string(output)), "\n")
	if refused == "" {
		return nil
	}
	return fmt.Errorf("%s may not restart %s without a password; set sudo: true, or add to sudoers:\n%s",
		user, strings.ReplaceAll(refused, "\n", ", "), Sudoers(campaign.Services{}, user, services))
}

var sudoersEscapes = strings.NewReplacer(`\`, `\\`, ":", `\:`, ",", `\,`, "=", `\=`, " ", `\ `)

// Sudoers returns the sudoers lines that let a user restart these services and do nothing else.
// It is empty for the other managers: containers need root, and commands say themselves what they need.
func Sudoers(settings campaign.Services, user string, services []plan.Service) string {
	if !settings.Manager.IsSystemd() {
		return ""
	}
	var lines strings.Builder
	for _, service := range services {
		fmt.Fprintf(&lines, "%s ALL=(root) NOPASSWD: /usr/bin/systemctl restart %[2]s.service, /usr/bin/systemctl reset-failed %[2]s.service\n",
			sudoersEscapes.Replace(user), sudoersEscapes.Replace(service.Name))
	}
	return lines.String()
}
