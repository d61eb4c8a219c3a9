package logs

import (
	"cmp"
	"fmt"
	"strings"

	"cimut/pkg/evidence"
	"cimut/pkg/plan"
	"cimut/pkg/remote"
	"cimut/pkg/target"
)

// source is one log on a host.
type source struct {
	name string
	// script prints what was logged since the mark.
	script string
	// service is nil for the journal, whose entries name their own.
	service *evidence.Service
}

// fileFunction prints a file from an offset. After a rotation it first prints the rest of the old file,
// which was either renamed (it keeps its inode) or copied to NAME.1.
const fileFunction = `
since() {
	file=$1 inode=$2 size=$3
	now=$(stat -L -c '%i %s' -- "$file" 2>/dev/null)
	if [ "${now% *}" = "$inode" ] && [ "${now#* }" -ge "$size" ]; then
		[ "${now#* }" -eq "$size" ] || tail -c "+$((size + 1))" -- "$file"
		return
	fi
	old=
	if [ "${now% *}" = "$inode" ]; then
		old=$file.1
	elif [ "$inode" != none ]; then
		old=$(find "${file%/*}/" -maxdepth 1 -type f -inum "$inode" | head -n 1)
	fi
	if [ -f "$old" ]; then tail -c "+$((size + 1))" -- "$old"; fi
	if [ -n "$now" ] || [ ! -f "$old" ]; then cat -- "$file"; fi
}
`

func sources(p *plan.Plan, host *target.Host, mark evidence.Mark) []source {
	var all []source
	if usesJournal(p) && len(host.Services) > 0 {
		all = append(all, source{name: "the journal", script: journalScript(host.Services, mark)})
	}
	for _, service := range host.Services {
		if engine := p.Campaign.Services.Manager; engine.RunsContainers() {
			script := fmt.Sprintf(`{ %s logs --since %s -- %s 2>&1 || echo "%[1]s logs failed" >&2; }`,
				engine, remote.Quote(mark.Cursors[clockCursor]), remote.Quote(service.Name))
			all = append(all, source{name: "the output of " + service.Name, script: script, service: &service.Service})
		}
		for _, file := range p.Campaign.Logs.FilesOf(service.Name) {
			inode, size, _ := strings.Cut(cmp.Or(mark.Cursors[file], "none 0"), " ")
			script := fmt.Sprintf("since %s %s %s", remote.Quote(file), remote.Quote(inode), remote.Quote(size))
			all = append(all, source{name: file, script: script, service: &service.Service})
		}
	}
	return all
}

// journalScript matches on _SYSTEMD_UNIT, since --unit would add systemd's own lines about the unit.
// It starts at the cursor, not after it: with a match, systemd 252's --after-cursor skips an entry too many.
func journalScript(services []plan.Service, mark evidence.Mark) string {
	start := "--cursor=" + mark.Cursors[journalCursor]
	if mark.Cursors[journalCursor] == "" {
		start = "--since=@" + mark.Cursors[clockCursor]
	}
	words := []string{"journalctl --all -o json --output-fields=MESSAGE,PRIORITY,_PID,_SYSTEMD_UNIT,_SYSTEMD_INVOCATION_ID", remote.Quote(start)}
	for _, service := range services {
		words = append(words, remote.Quote("_SYSTEMD_UNIT="+unitOf(service.Name)))
	}
	return strings.Join(words, " ")
}

func unitOf(service string) string { return strings.TrimSuffix(service, ".service") + ".service" }
