// Package logs reads what a host's services logged since a mark, and groups their warnings and errors.
package logs

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"cimut/pkg/evidence"
	"cimut/pkg/plan"
	"cimut/pkg/remote"
	"cimut/pkg/target"
)

// Keys of a mark's cursors. A file's key is its path, and its cursor is "inode size".
const (
	journalCursor = "journal"
	clockCursor   = "clock"
	// invocationCursor, followed by a unit, holds the id of the start that the unit was running on.
	invocationCursor = "invocation:"
)

// A log that is missing or unreadable gets no cursor: that must not stop an experiment.
const markScript = `
read -r boot </proc/sys/kernel/random/boot_id
echo "boot $boot"
date '+clock %s.%N'
if [ "$1" = true ]; then
	journalctl -q -n 1 -o export --output-fields=_BOOT_ID 2>/dev/null
	find /run/systemd/units -name 'invocation:*.service' -printf 'start %f %l\n' 2>/dev/null
fi
shift
if [ $# -gt 0 ]; then stat -L -c 'file %i %s %n' -- "$@" 2>/dev/null; fi
exit 0`

// Mark returns the host's boot id and where each of its logs ends, in one round trip.
func Mark(ctx context.Context, p *plan.Plan, host *target.Host) (evidence.Mark, error) {
	args := []string{fmt.Sprint(usesJournal(p))}
	for _, service := range host.Services {
		args = append(args, p.Campaign.Logs.FilesOf(service.Name)...)
	}
	output, err := host.Remote.Output(ctx, remote.Command{Script: markScript, Args: args, Root: true})
	if err != nil {
		return evidence.Mark{}, fmt.Errorf("find the end of the logs: %w", err)
	}
	mark := evidence.Mark{Cursors: map[string]string{}}
	for line := range strings.SplitSeq(string(output), "\n") {
		if cursor, ok := strings.CutPrefix(line, "__CURSOR="); ok {
			mark.Cursors[journalCursor] = cursor
		}
		switch fields := strings.SplitN(line, " ", 4); {
		case len(fields) == 2 && fields[0] == "boot":
			mark.BootID = fields[1]
		case len(fields) == 2 && fields[0] == "clock":
			mark.Cursors[clockCursor] = fields[1]
		case len(fields) == 3 && fields[0] == "start":
			if slices.ContainsFunc(host.Services, func(s plan.Service) bool { return invocationCursor+unitOf(s.Name) == fields[1] }) {
				mark.Cursors[fields[1]] = fields[2]
			}
		case len(fields) == 4 && fields[0] == "file":
			mark.Cursors[fields[3]] = fields[1] + " " + fields[2]
		}
	}
	return mark, nil
}

func usesJournal(p *plan.Plan) bool { return p.Campaign.Services.Manager.IsSystemd() }
