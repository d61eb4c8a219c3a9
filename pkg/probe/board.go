// Package probe keeps a host's board: the files through which probed Python code is watched and switched.
//
// The board holds a switch file, one byte a slot, that only cimut writes. For each user that a service runs as,
// it holds that user's own hit file (the time of each slot's first hit) and log of loaded files.
package probe

import (
	"context"
	"fmt"
	"path"
	"strconv"
	"sync"

	"cimut/pkg/fault"
	"cimut/pkg/journal"
	"cimut/pkg/manager"
	"cimut/pkg/plan"
	"cimut/pkg/remote"
	"cimut/pkg/target"
)

// Board is the board of one host for one plan.
type Board struct {
	host *target.Host
	plan *plan.Plan
	hold *journal.Hold
}

// On makes no connection.
func On(host *target.Host, p *plan.Plan) *Board { return &Board{host: host, plan: p} }

// Under returns the board for the host's holder. Once the hold has ended, it changes no switch and returns the hold's error.
func (b *Board) Under(hold *journal.Hold) *Board {
	return &Board{host: b.host, plan: b.plan, hold: hold}
}

type place struct {
	config   remote.Config
	stateDir string
}

// directories spares each event the round trip that finds a host's board.
var directories sync.Map

func (b *Board) dir(ctx context.Context) (string, error) {
	key := place{b.host.Remote.Config(), b.host.StateDir}
	if dir, known := directories.Load(key); known {
		return dir.(string), nil
	}
	state, err := journal.Open(b.host.Remote, b.host.StateDir).Dir(ctx)
	if err != nil {
		return "", err
	}
	dir := path.Join(state, "board")
	directories.Store(key, dir)
	return dir, nil
}

// slots is at least 1, because an empty file cannot be mapped.
func (b *Board) slots() int { return max(b.plan.Slots, 1) }

// Mapped files are only ever overwritten: a process that touches a truncated mapping dies.
const prelude = `set -eu
board=$1 slots=$2
shift 2
zero() { head -c "$2" /dev/zero 1<>"$1"; }
enter() { cd "$board" 2>/dev/null && [ -f switch ] || { echo "$board is not installed" >&2; exit 1; }; }
clear_hits() { for file in hits.*; do zero "$file" $((slots * 8)); done; }
`

func (b *Board) run(ctx context.Context, doing string, command remote.Command) ([]byte, error) {
	return b.runWith(ctx, doing, command, b.host.Remote.Output)
}

// write runs a command that changes the switches.
func (b *Board) write(ctx context.Context, doing string, command remote.Command) error {
	send := b.host.Remote.Output
	if b.hold != nil {
		send = func(ctx context.Context, command remote.Command) ([]byte, error) {
			return nil, b.hold.Run(ctx, command)
		}
	}
	_, err := b.runWith(ctx, doing, command, send)
	return err
}

func (b *Board) runWith(ctx context.Context, doing string, command remote.Command, send func(context.Context, remote.Command) ([]byte, error)) ([]byte, error) {
	dir, err := b.dir(ctx)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", doing, err)
	}
	command.Script, command.Root = prelude+command.Script, true
	command.Args = append([]string{dir, strconv.Itoa(b.slots())}, command.Args...)
	output, err := send(ctx, command)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", doing, err)
	}
	return output, nil
}

// processes returns the pids of each watched service, and all of them as arguments for a script.
func (b *Board) processes(ctx context.Context) (map[string][]int, []string, error) {
	if len(b.host.Services) == 0 {
		return nil, nil, nil
	}
	byService, err := manager.For(b.plan.Campaign.Services, b.host).Processes(ctx)
	var all []string
	for _, pids := range byService {
		for _, pid := range pids {
			all = append(all, strconv.Itoa(pid))
		}
	}
	return byService, all, err
}

const installScript = `umask 022
mkdir -p "$board"
cd "$board"
chmod 755 .
zero switch "$slots"
me=$(id -u)
users=$me
if [ "$me" = 0 ]; then
	users=$({ echo 0; echo "${SUDO_UID:-0}"; for pid; do echo "/proc/$pid/status"; done |
		xargs -r grep -hs '^Uid:' | cut -f3; } | sort -u)
fi
umask 077
for user in $users; do
	: >>"hits.$user"
	: >>"loads.$user"
	[ "$user" = "$me" ] || chown "$user" "hits.$user" "loads.$user"
done
clear_hits
`

// Install makes the board, with every switch off and no hits, for the users that the watched services now run as.
// It may be repeated while processes have the board mapped.
func (b *Board) Install(ctx context.Context) error {
	_, pids, err := b.processes(ctx)
	if err == nil {
		err = b.write(ctx, "installing the probe board", remote.Command{Script: installScript, Args: pids})
	}
	return err
}

const offScript = `[ ! -f "$board/switch" ] || zero "$board/switch" "$slots"
`

// Off switches every slot off. It keeps the hits, and needs no board.
func (b *Board) Off(ctx context.Context) error {
	return b.write(ctx, "switching faults off", remote.Command{Script: offScript, Urgent: true})
}

// Remove deletes the board. Processes that still have it mapped see every switch off.
func (b *Board) Remove(ctx context.Context) error {
	return b.write(ctx, "removing the probe board", remote.Command{Script: offScript + `rm -rf "$board"`, Urgent: true})
}

// Every restart adds to the logs of loads, so a large one is emptied. Loaders copes with that.
const armScript = `enter
zero switch "$slots"
clear_hits
find . -name 'loads.*' -size +4096k -exec truncate -s 0 {} +
[ "$1" -lt 0 ] || printf '\001' | dd of=switch bs=1 seek="$1" conv=notrunc status=none
`

// Arm clears the hits and switches on only this slot, or none for -1.
func (b *Board) Arm(ctx context.Context, slot int) error {
	if slot < -1 || slot >= b.plan.Slots {
		return fmt.Errorf("there is no probe slot %d: the plan has %d", slot, b.plan.Slots)
	}
	return b.write(ctx, "setting the switches", remote.Command{Script: armScript, Args: []string{strconv.Itoa(slot)}})
}

// Bind returns a file's guards, or a probed edit, completed for this host's board.
func (b *Board) Bind(ctx context.Context, splices []fault.Splice) ([]fault.Splice, error) {
	dir, err := b.dir(ctx)
	if err != nil {
		return nil, err
	}
	return BindTo(dir, b.slots(), splices), nil
}
