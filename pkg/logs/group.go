package logs

import (
	"cmp"
	"maps"
	"path"
	"regexp"
	"slices"
	"strings"
	"unicode/utf8"

	"cimut/pkg/display"
	"cimut/pkg/evidence"
)

const (
	maxSignatureBytes = 240
	maxExampleBytes   = 16 << 10
	// maxGroups and maxStoredBytes bound the logs of one experiment.
	maxGroups      = 150
	maxStoredBytes = 100 << 10
	// briefExampleBytes is what every group keeps of its example, however many there are.
	briefExampleBytes = 300
	// maxOpenGroups bounds the groups of one level while a host's logs are read.
	maxOpenGroups = 2000
)

var (
	frameParts = regexp.MustCompile(`^File "([^"]*)", line \d+(?:, in (.*))?`)
	// variable matches what differs between two runs of the same statement.
	variable = regexp.MustCompile(`(?i)` + strings.Join([]string{
		`\b(?:(?:mon|tue|wed|thu|fri|sat|sun),? +)?(?:\d+ )?(?:jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec) +\d[\d :]*\d`,
		`(?:\b[0-9a-f]{1,4})?(?::[0-9a-f]{0,4}){2,}\b`,
		`\btmp\w{8}\b`,
		`\bcimut-[\w-]+`,
		`[\w-]*\d[\w-]*`,
	}, "|"))
	variableRun = regexp.MustCompile(`#(?:[ .,:/+]*#)+`)
)

// signature names an entry by what stays the same each time it is logged.
// A traceback is named by its exception and where that was raised, whoever logged it.
func signature(e entry, mask func(string) string) string {
	text := e.head.logger + " " + osloInstance.ReplaceAllString(strings.TrimSpace(osloContext.ReplaceAllString(e.head.body, "")), "")
	var place string
	if e.exception != "" {
		text = e.exception
		if parts := frameParts.FindStringSubmatch(e.frame); parts != nil {
			place = " (" + strings.TrimSpace(path.Base(parts[1])+" "+parts[2]) + ")"
		}
	}
	text = mask(validText(text))
	text = variable.ReplaceAllString(text[:min(len(text), 8*maxSignatureBytes)], "#")
	text = variableRun.ReplaceAllString(strings.Join(strings.Fields(text), " "), "#")
	return display.Shorten(validText(text)+mask(validText(place)), maxSignatureBytes)
}

// validText reads the bytes that are not UTF-8 as Latin-1, and replaces control characters.
func validText(text string) string {
	var valid strings.Builder
	for i, r := range text {
		if r == utf8.RuneError && !strings.HasPrefix(text[i:], "\uFFFD") {
			r = rune(text[i])
		}
		if r < ' ' && r != '\n' && r != '\t' {
			r = utf8.RuneError
		}
		valid.WriteRune(r)
	}
	return valid.String()
}

type groupKey struct{ service, level, signature string }

type grouper struct {
	mask    func(string) string
	groups  map[groupKey]*evidence.LogGroup
	byLevel map[string]int
	// ignored holds texts. An entry whose first line has one is left out.
	ignored []string
}

func newGrouper(mask func(string) string) *grouper {
	return &grouper{mask: mask, groups: map[groupKey]*evidence.LogGroup{}, byLevel: map[string]int{}}
}

func (g *grouper) add(service evidence.Service, e entry) {
	if slices.ContainsFunc(g.ignored, func(text string) bool { return strings.Contains(e.lines[0], text) }) {
		return
	}
	key := groupKey{service.Name, e.level, signature(e, g.mask)}
	group := g.groups[key]
	if group == nil {
		if g.byLevel[e.level] == maxOpenGroups {
			return
		}
		g.byLevel[e.level]++
		group = &evidence.LogGroup{Service: service, Signature: key.signature, Level: e.level}
		g.groups[key] = group
	}
	if group.Count == 0 || !e.at.IsZero() && e.at.Before(group.First) {
		example := g.mask(validText(strings.TrimRight(strings.Join(e.lines, "\n"), "\n ")))
		group.First, group.Example = e.at, display.Shorten(example, maxExampleBytes)
	}
	group.Count++
}

// date gives a time to the groups whose source gave none.
func (g *grouper) date(c clock) {
	for _, group := range g.groups {
		if group.First.IsZero() {
			group.First = c.written(group.Example)
		}
	}
}

func (g *grouper) sorted() []evidence.LogGroup {
	var groups []evidence.LogGroup
	for group := range maps.Values(g.groups) {
		groups = append(groups, *group)
	}
	slices.SortFunc(groups, errorsFirst)
	return groups
}

func errorsFirst(a, b evidence.LogGroup) int {
	return cmp.Or(cmp.Compare(a.Level, b.Level), a.First.Compare(b.First), cmp.Compare(a.Name, b.Name), cmp.Compare(a.Signature, b.Signature))
}

// Bound keeps about 100 KB of logs: errors before warnings, and early before late.
// Examples are shortened before any group is left out. It also returns how many were.
func Bound(groups []evidence.LogGroup) (kept []evidence.LogGroup, omitted int) {
	kept = slices.SortedFunc(slices.Values(groups), errorsFirst)
	kept = kept[:min(len(kept), maxGroups)]
	spare := maxStoredBytes
	for _, group := range kept {
		spare -= len(group.Signature) + min(len(group.Example), briefExampleBytes)
	}
	for i, group := range kept {
		if extra := len(group.Example) - briefExampleBytes; extra > spare {
			kept[i].Example = display.Shorten(group.Example, briefExampleBytes)
		} else if extra > 0 {
			spare -= extra
		}
	}
	return kept, len(groups) - len(kept)
}
