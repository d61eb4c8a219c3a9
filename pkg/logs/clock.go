package logs

import (
	"regexp"
	"strconv"
	"strings"
	"time"
)

var timestamp = regexp.MustCompile(`(\d{4}-\d\d-\d\d)[ T](\d\d:\d\d:\d\d(?:[.,]\d+)?)`)

// clock turns a host's times into ours.
type clock struct {
	// marked and now are on the host's clock. asked is the same moment as now, on ours.
	marked, now, asked time.Time
	zone               *time.Location
}

// newClock takes the output of date '+%s.%N %z', and the same seconds at the mark.
func newClock(date, marked string, asked time.Time) clock {
	seconds, offset, _ := strings.Cut(strings.TrimSpace(date), " ")
	c := clock{marked: parseEpoch(marked), now: parseEpoch(seconds), asked: asked, zone: time.UTC}
	if zoned, err := time.Parse("-0700", offset); err == nil {
		c.zone = zoned.Location()
	}
	return c
}

func parseEpoch(text string) time.Time {
	// A date without %N leaves letters or nothing after the point.
	seconds, _ := strconv.ParseFloat(strings.TrimRight(text, ".%N"), 64)
	return time.UnixMicro(int64(seconds * 1e6))
}

func (c clock) ours(theirs time.Time) time.Time { return c.asked.Add(theirs.Sub(c.now)) }

// written returns the time in an entry's first line, if it fits between the mark and now
// in the host's zone or in UTC. Otherwise all that is known is that the entry is there now.
func (c clock) written(text string) time.Time {
	line, _, _ := strings.Cut(text, "\n")
	if parts := timestamp.FindStringSubmatch(line); parts != nil {
		for _, zone := range []*time.Location{c.zone, time.UTC} {
			at, err := time.ParseInLocation(time.DateTime, parts[1]+" "+parts[2], zone)
			if err == nil && at.After(c.marked.Add(-time.Second)) && at.Before(c.now.Add(time.Second)) {
				return c.ours(at)
			}
		}
	}
	return c.asked
}
