package manager

import (
	"context"
	"fmt"
	"regexp"
	"strings"

	"cimut/pkg/campaign"
	"cimut/pkg/evidence"
	"cimut/pkg/plan"
	"cimut/pkg/procstat"
	"cimut/pkg/remote"
	"cimut/pkg/target"
)

// commands manages services through the user's own commands.
type commands campaign.ServiceCommands

func (c commands) functions() string {
	return shellFunction("pid_command", c.PID) + shellFunction("restart_command", c.Restart) + script("tree") + script("command")
}

// shellFunction runs a user's command in a subshell, with the function's argument for {service}.
// The command is kept as text, so that a mistake in it cannot break the script around it.
func shellFunction(name, command string) string {
	parts := strings.Split(command, "{service}")
	for i, part := range parts {
		parts[i] = remote.Quote(part)
	}
	// A valid name holds nothing that the shell reads, so it needs no quotes of its own and works inside the user's.
	return fmt.Sprintf("%s() ( eval %s )\n", name, strings.Join(parts, `"$1"`))
}

func (commands) reportsAsRoot() bool { return true }

// parse reads lines of a name, a pid and that process's stat, if it has one.
func (commands) parse(report string) []unit {
	var units []unit
	for line := range strings.SplitSeq(report, "\n") {
		name, rest, found := strings.Cut(line, " ")
		if !found {
			continue
		}
		pid, stat, _ := strings.Cut(rest, " ")
		u := unit{names: []string{name}, claimed: number(pid), owns: func(group string) bool { return group == name }}
		u.exists = u.claimed != 0
		switch process, alive := procstat.Parse(stat); {
		case !u.exists:
			u.state = evidence.State{Status: evidence.Inactive, Detail: "no pid"}
		case !alive:
			u.state = evidence.State{Status: evidence.Crashed, Detail: "process " + pid + " has ended"}
		default:
			u.state = evidence.State{Status: evidence.Active, PID: u.claimed, Invocation: fmt.Sprintf("%s-%d", pid, process.Started)}
		}
		units = append(units, u)
	}
	return units
}

// plainProgram matches a command's first word where that is surely the name of a program.
var plainProgram = regexp.MustCompile(`^\s*([\w./@-]+)(\s|$)`)

// checkRights can only see that the restart command exists: running it is the one way to know more.
func (c commands) checkRights(ctx context.Context, host *target.Host, services []plan.Service) error {
	match := plainProgram.FindStringSubmatch(c.Restart)
	if match == nil || len(services) == 0 {
		return nil
	}
	const check = `case $1 in */*) [ -x "$1" ] ;; *) command -v "$1" ;; esac || echo missing`
	output, err := host.Remote.Output(ctx, remote.Command{Script: check, Args: match[1:2], Root: true})
	if err != nil {
		return fmt.Errorf("checking services.commands.restart: %w", err)
	}
	if strings.TrimSpace(string(output)) == "missing" {
		return fmt.Errorf("services.commands.restart: %s is missing, or this user may not run it", match[1])
	}
	return nil
}
