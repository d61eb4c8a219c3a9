package journal

import (
	"context"
	"encoding/json"
	"errors"
	"slices"
	"strconv"
	"strings"
	"time"

	"cimut/pkg/display"
	"cimut/pkg/secret"
)

// maxText bounds the old and the new text of an entry, in bytes.
const maxText = 500

// Outcome says how a mutation ended.
type Outcome string

// The outcomes. All but Mutated and Unknown are the host program's own words.
const (
	Mutated     Outcome = "mutated"
	Restored    Outcome = "restored"    // by its holder
	Lapsed      Outcome = "lapsed"      // by the deadline
	Revoked     Outcome = "revoked"     // by `cimut restore`
	Reverted    Outcome = "reverted"    // someone else put the original back
	Overwritten Outcome = "overwritten" // someone else's version was accepted
	Unknown     Outcome = "undone"      // the disk was too full to record how
)

// Entry is one mutation in a host's history.
type Entry struct {
	Time    time.Time `json:"time,omitzero"`
	Who     string    `json:"who"`
	File    string    `json:"file"`
	Line    int       `json:"line"`
	Old     string    `json:"old"`
	New     string    `json:"new"`
	Outcome Outcome   `json:"outcome,omitempty"`
	Undone  time.Time `json:"undone,omitzero"`
}

func describe(holder string, change Change) string {
	line, _ := json.Marshal(Entry{Who: holder, File: change.Path, Line: change.Line, Old: excerpt(change.Old), New: excerpt(change.New)})
	return string(line)
}

func excerpt(text string) string { return display.Cut(secret.Mask(text), maxText) }

// Log returns the mutations that the host remembers, oldest first. Journals that belong to
// another user and cannot be read are named in unread.
func (j *Journal) Log(ctx context.Context) (entries []Entry, unread []string, err error) {
	dirs, err := j.places(ctx)
	for _, dir := range dirs {
		said, failure := call{dir: dir, action: "log"}.send(ctx, j.client)
		if failure != nil && said.has("denied") {
			unread = append(unread, failure.Error())
			continue
		}
		err = errors.Join(err, failure)
		entries = append(entries, parseHistory(said)...)
	}
	slices.SortStableFunc(entries, func(a, b Entry) int { return a.Time.Compare(b.Time) })
	return entries, unread, err
}

// parseHistory reads "applied ID TIME JSON" and "undone ID TIME OUTCOME", and skips records that were cut short.
func parseHistory(said facts) []Entry {
	var entries []Entry
	open, byID := said.open(), map[string][]int{}
	for _, fact := range said {
		fields := strings.SplitN(fact.value, " ", 3)
		if len(fields) != 3 {
			continue
		}
		seconds, _ := strconv.ParseInt(fields[1], 10, 64)
		id, at := fields[0], time.Unix(seconds, 0).UTC()
		switch entry := (Entry{Time: at, Outcome: Unknown}); {
		case fact.key == "applied" && json.Unmarshal([]byte(fields[2]), &entry) == nil:
			if open[id] != "" {
				entry.Outcome = Mutated
			}
			byID[id] = append(byID[id], len(entries))
			entries = append(entries, entry)
		case fact.key == "undone" && open[id] == "":
			for _, i := range byID[id] {
				entries[i].Outcome, entries[i].Undone = Outcome(fields[2]), at
			}
		}
	}
	for id, file := range open {
		if len(byID[id]) == 0 {
			entries = append(entries, Entry{File: file, Outcome: Mutated})
		}
	}
	return entries
}
