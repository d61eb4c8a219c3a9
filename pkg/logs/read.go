package logs

import (
	"context"
	"crypto/rand"
	"fmt"
	"strconv"
	"strings"
	"time"

	"github.com/tidwall/gjson"

	"cimut/pkg/display"
	"cimut/pkg/evidence"
	"cimut/pkg/plan"
	"cimut/pkg/remote"
	"cimut/pkg/secret"
	"cimut/pkg/target"
)

// maxReadBytes bounds what is read from one host for one experiment. Its logs share it equally.
const maxReadBytes = 32 << 20

// Reading is what a host logged.
type Reading struct {
	Groups []evidence.LogGroup
	// Gaps says which logs could not be read in full, and why.
	Gaps []string
}

// Earlier names what is logged after a mark and yet belongs to the time before it.
type Earlier struct {
	// Restarted names the services that cimut has restarted since. Their old processes never ran the fault,
	// and uWSGI, for one, often crashes as it is stopped.
	Restarted []string
	// Requests holds the ids of requests that hung. A service that waited for one logs its timeout minutes later.
	Requests []string
}

// Read returns the warnings, errors and tracebacks logged since a mark, in one round trip.
// Pass the groups of all hosts through Bound before storing them.
func Read(ctx context.Context, p *plan.Plan, host *target.Host, mark evidence.Mark, earlier Earlier) (Reading, error) {
	logs := sources(p, host, mark)
	if len(logs) == 0 {
		return Reading{}, nil
	}
	masker, err := secret.Compile(p.Campaign.Mask)
	if err != nil {
		return Reading{}, err
	}
	boundary, limit := rand.Text(), maxReadBytes/len(logs)
	script := fileFunction + "date '+%s.%N %z'\n"
	for _, log := range logs {
		script += fmt.Sprintf("printf %[1]s; printf %[1]s >&2; %s | head -c %d\n", boundary, log.script, limit)
	}
	asked := time.Now()
	result, err := host.Remote.Run(ctx, remote.Command{Script: script, Root: true})
	if err != nil {
		return Reading{}, fmt.Errorf("read the logs: %w", err)
	}
	texts, complaints := strings.Split(string(result.Stdout), boundary), strings.Split(string(result.Stderr), boundary)
	if len(texts) != len(logs)+1 || len(complaints) != len(texts) {
		return Reading{}, fmt.Errorf("read the logs: exit status %d: %s", result.Exit, firstLine(masker.Mask(string(result.Stderr))))
	}

	stale := map[string]bool{mark.Cursors[journalCursor]: true}
	for _, service := range earlier.Restarted {
		stale[mark.Cursors[invocationCursor+unitOf(service)]] = true
	}
	delete(stale, "")
	var reading Reading
	clock := newClock(texts[0], mark.Cursors[clockCursor], asked)
	groups := newGrouper(masker.Mask)
	groups.ignored = earlier.Requests
	for i, log := range logs {
		text, complaint := texts[i+1], complaints[i+1]
		if len(text) == limit {
			// Half a line could hold half a secret, which no mask would know.
			text = text[:strings.LastIndexByte(text, '\n')+1]
			complaint = fmt.Sprintf("only the first %d KiB were read", limit>>10)
		}
		if complaint != "" {
			reading.Gaps = append(reading.Gaps, fmt.Sprintf("%s: %s: %s", host.Name, log.name, firstLine(masker.Mask(complaint))))
		}
		if log.service == nil {
			readJournal(text, host.Services, stale, clock, groups)
		} else {
			readText(text, *log.service, clock, groups)
		}
	}
	reading.Groups = groups.sorted()
	return reading, nil
}

func readText(text string, service evidence.Service, clock clock, groups *grouper) {
	entries := assembler{emit: func(e entry) { groups.add(service, e) }}
	for line := range strings.Lines(text) {
		entries.add(line, "", time.Time{})
	}
	entries.flush()
	groups.date(clock)
}

// readJournal skips the entries whose cursor or invocation is stale.
func readJournal(text string, services []plan.Service, stale map[string]bool, clock clock, groups *grouper) {
	byUnit := map[string]evidence.Service{}
	for _, service := range services {
		byUnit[unitOf(service.Name)] = service.Service
	}
	// Workers write at once, so each process's lines are put together apart.
	writers := map[[2]string]*assembler{}
	for line := range strings.Lines(text) {
		fields := gjson.GetMany(line, "__CURSOR", "_SYSTEMD_UNIT", "_PID", "PRIORITY", "__REALTIME_TIMESTAMP", "MESSAGE", "_SYSTEMD_INVOCATION_ID")
		service, watched := byUnit[fields[1].Str]
		if !watched || stale[fields[0].Str] || stale[fields[6].Str] {
			continue
		}
		writer := [2]string{fields[1].Str, fields[2].Str}
		if writers[writer] == nil {
			writers[writer] = &assembler{emit: func(e entry) { groups.add(service, e) }}
		}
		level, at := priorityLevel(fields[3].Str), clock.ours(time.UnixMicro(fields[4].Int()))
		for part := range strings.SplitSeq(journalMessage(fields[5]), "\n") {
			writers[writer].add(part, level, at)
			level = ""
		}
	}
	for _, entries := range writers {
		entries.flush()
	}
}

// journalMessage decodes a field, which is an array of bytes when it has colours or is not UTF-8.
func journalMessage(field gjson.Result) string {
	if !field.IsArray() {
		return field.Str
	}
	var message []byte
	field.ForEach(func(_, part gjson.Result) bool {
		if part.Type == gjson.Number {
			message = append(message, byte(part.Num))
		} else {
			message = append(message, journalMessage(part)...)
		}
		return true
	})
	return string(message)
}

func priorityLevel(priority string) string {
	switch number, err := strconv.Atoi(priority); {
	case err != nil || number > 4:
		return ""
	case number == 4:
		return levelWarning
	default:
		return levelError
	}
}

func firstLine(text string) string {
	line, _, _ := strings.Cut(strings.TrimSpace(text), "\n")
	return display.Shorten(line, maxSignatureBytes)
}
