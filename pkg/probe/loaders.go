package probe

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"cimut/pkg/evidence"
	"cimut/pkg/procstat"
	"cimut/pkg/remote"
)

// ErrUnmapped says that a process cannot use the board: its hits go unseen and its switches stay off.
var ErrUnmapped = errors.New("the probe board is not mapped")

// A Python process that has not mapped the board either loads no probed file or cannot say that it does.
// The script tells these apart by looking at the board as that process would.
const censusScript = `enter
read -r boot </proc/sys/kernel/random/boot_id
echo "board $boot $(stat -c %i switch)"
closed=$(dir=$PWD; while [ -n "$dir" ]; do find "$dir" -maxdepth 0 ! -perm -001 ! -perm -010 -printf '%U\n'; dir=${dir%/*}; done)
maps=
for pid; do maps="$maps /proc/$pid/maps"; done
mapped=" $(grep -lsF "$PWD/switch" $maps /dev/null | tr '\n' ' ')"
for pid; do
	{ read -r stat <"/proc/$pid/stat"; } 2>/dev/null || continue
	state=unmapped
	case $mapped in
	*" /proc/$pid/maps "*) state=mapped ;;
	*) if grep -qs python "/proc/$pid/cmdline" "/proc/$pid/maps"; then
		user=$(grep -s '^Uid:' "/proc/$pid/status" | cut -f3)
		view=/proc/$pid/root
		[ -e "$view/" ] || view=
		[ -w "$view$board/hits.$user" ] || state=barred
		for owner in $closed; do [ "$user" = 0 ] || [ "$user" = "$owner" ] || state=barred; done
		grep -qs . "/proc/$pid/cmdline" || state=unmapped # It has just ended.
	fi ;;
	esac
	echo "$state $stat"
done
echo loads
tail -q -c 16777216 loads.*
`

// census is what a host knows about its services' processes and what they loaded.
type census struct {
	// switchFile is the inode of the switch file.
	switchFile string
	// services names the service of each live process, by pid:start.
	services map[string]string
	// mapped holds the services with a process that has the board mapped.
	mapped map[string]bool
	barred []string
	// loads holds the loads since the host booted.
	loads []load
}

type load struct {
	file, switchFile string
	// lineage is the process and then its ancestors, as pid:start.
	lineage []string
}

func (b *Board) census(ctx context.Context) (*census, error) {
	byService, pids, err := b.processes(ctx)
	if err != nil {
		return nil, err
	}
	output, err := b.run(ctx, "reading which files are loaded", remote.Command{Script: censusScript, Args: pids})
	if err != nil {
		return nil, err
	}
	c := parseCensus(string(output), byService)
	if len(c.barred) > 0 {
		dir, _ := b.dir(ctx)
		return nil, fmt.Errorf("%w: %s cannot write to %s; set sudo or a state_dir within its reach, or survey.skip",
			ErrUnmapped, strings.Join(c.barred, ", "), dir)
	}
	return c, nil
}

func parseCensus(output string, byService map[string][]int) *census {
	names := map[int]string{}
	for name, pids := range byService {
		for _, pid := range pids {
			names[pid] = name
		}
	}
	c := &census{services: map[string]string{}, mapped: map[string]bool{}}
	head, logs, _ := strings.Cut(output, "\nloads\n")
	var boot string
	for line := range strings.Lines(head) {
		state, rest, _ := strings.Cut(strings.TrimSpace(line), " ")
		if state == "board" {
			boot, c.switchFile, _ = strings.Cut(rest, " ")
		} else if process, alive := procstat.Parse(rest); alive {
			name := names[process.PID]
			c.services[fmt.Sprintf("%d:%d", process.PID, process.Started)] = name
			c.mapped[name] = c.mapped[name] || state == "mapped"
			if state == "barred" && !slices.Contains(c.barred, name) {
				c.barred = append(c.barred, name)
			}
		}
	}
	for line := range strings.Lines(logs) {
		if fields := strings.Fields(line); len(fields) > 4 && fields[0] == "1" && strings.HasPrefix(boot, fields[1]) {
			c.loads = append(c.loads, load{file: fields[2], switchFile: fields[3], lineage: fields[4:]})
		}
	}
	slices.Sort(c.barred)
	return c
}

// service names the running service that made a load, itself or through a child that may since have ended.
func (c *census) service(l load) (string, bool) {
	for _, process := range l.lineage {
		if name, live := c.services[process]; live {
			return name, true
		}
	}
	return "", false
}

// Loaders returns the services that have loaded each probed file since they started, by its path.
// It fails with ErrUnmapped if a Python service has no way to say so.
func (b *Board) Loaders(ctx context.Context) (map[string][]evidence.Service, error) {
	c, err := b.census(ctx)
	if err != nil {
		return nil, err
	}
	type pair struct{ service, file string }
	loaded, logged := map[pair]bool{}, map[string]bool{}
	for _, l := range c.loads {
		if name, live := c.service(l); live {
			loaded[pair{name, l.file}], logged[name] = true, true
		}
	}
	loaders := map[string][]evidence.Service{}
	for path, source := range b.plan.Sources {
		id := fileID(path)
		for _, service := range b.host.Services {
			// A daemon that forked away from the process that did the loading may hold any file.
			untraced := c.mapped[service.Name] && !logged[service.Name] && len(source.Guards) > 0
			if untraced || loaded[pair{service.Name, id}] {
				loaders[path] = append(loaders[path], service.Service)
			}
		}
	}
	return loaders, nil
}

// Acknowledged fails with ErrUnmapped unless every live process of the watched services
// that loaded a guarded file has mapped the present switch file.
func (b *Board) Acknowledged(ctx context.Context) error {
	c, err := b.census(ctx)
	if err != nil {
		return err
	}
	for _, l := range c.loads {
		if name, live := c.services[l.lineage[0]]; live && l.switchFile != c.switchFile {
			pid, _, _ := strings.Cut(l.lineage[0], ":")
			return fmt.Errorf("%w: process %s of %s loaded a guarded file without it", ErrUnmapped, pid, name)
		}
	}
	return nil
}
