package logs

import (
	"encoding/json"
	"fmt"
	"strings"
	"testing"
	"time"
	"unicode/utf8"

	"github.com/google/go-cmp/cmp"
	"pgregory.net/rapid"

	"cimut/pkg/evidence"
	"cimut/pkg/plan"
	"cimut/pkg/secret"
)

var api = evidence.Service{Host: "node", Name: "api", Module: "shop"}

func groupsOf(text string) []evidence.LogGroup {
	groups := newGrouper(secret.Mask)
	readText(text, api, newClock("", "", time.Unix(1, 0)), groups)
	return groups.sorted()
}

func summary(groups []evidence.LogGroup) (lines []string) {
	for _, g := range groups {
		lines = append(lines, fmt.Sprintf("%s x%d, %d lines: %s", g.Level, g.Count, strings.Count(g.Example, "\n")+1, g.Signature))
	}
	return lines
}

const bareTraceback = `Traceback (most recent call last):
  File "/srv/shop/api.py", line 3, in get
    return items[key]
           ~~~~~^^^^^
KeyError: 'apple'
`

func TestEntriesAreKeptWholeAndNamed(t *testing.T) {
	const oslo = "2027-01-05 10:00:00.123 77 ERROR nova.compute.manager "
	for name, c := range map[string]struct {
		text string
		want []string
	}{
		"oslo traceback, then another error in the same millisecond": {
			oslo + "[None req-1a 2b - - -] [instance: 9f] Failed to spawn: KeyError: 'x'\n" +
				oslo + "[instance: 9f] Traceback (most recent call last):\n" +
				oslo + "[instance: 9f]   File \"/opt/nova/manager.py\", line 9, in _build\n" +
				oslo + "[instance: 9f]     raise Bad(ERROR )\n" +
				oslo + "[instance: 9f] KeyError: 'x'\n" +
				oslo + "[instance: 9f] \n" +
				oslo + "[-] Lost 10.0.0.1:5672\n",
			[]string{"error x1, 6 lines: KeyError: 'x' (manager.py _build)", "error x1, 1 lines: nova.compute.manager Lost #"},
		},
		"coloured, without times": {
			"\x1b[01;33mWARNING nova.api [\x1b[01;36m-\x1b[01;33m] slow\x1b[00m\nDEBUG nova.api [-] state is ERROR now\n  more\n",
			[]string{"warning x1, 1 lines: nova.api slow"},
		},
		"two bare tracebacks": {bareTraceback + bareTraceback + "GET / 200\n", []string{"error x2, 5 lines: KeyError: 'apple' (api.py get)"}},
		"chained": {
			"ERROR:shop:failed\n" + bareTraceback + "\nDuring handling of the above exception, another exception occurred:\n\n" +
				"Traceback (most recent call last):\n  File \"/a/b.py\", line 1, in run\nBad: status is ERROR\n",
			[]string{"error x1, 12 lines: Bad: status is ERROR (b.py run)"},
		},
		"syntax error of a script": {
			"  File \"/a/b.py\", line 1\n    x = (\n        ^\nSyntaxError: '(' was never closed\n",
			[]string{"error x1, 4 lines: SyntaxError: '(' was never closed (b.py)"},
		},
		"uwsgi": {
			"*** no app loaded. going in full dynamic mode ***\n[pid: 5|app: 0] GET /servers?status=ERROR => 200\n",
			[]string{"error x1, 1 lines: *** no app loaded. going in full dynamic mode ***"},
		},
		"other formats": {
			"[2027-01-05 10:00:00 +0000] [7] [CRITICAL] WORKER TIMEOUT (pid:8)\nlevel=info msg=fine\nlevel=warn msg=odd\n",
			[]string{"error x1, 1 lines: WORKER TIMEOUT (pid:#)", "warning x1, 1 lines: msg=odd"},
		},
		"Latin-1": {"ERROR shop caf\xe9\r\n", []string{"error x1, 1 lines: shop café"}},
	} {
		if diff := cmp.Diff(c.want, summary(groupsOf(c.text))); diff != "" {
			t.Errorf("%s:\n%s", name, diff)
		}
	}
}

func TestSignatureIgnoresWhatVaries(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		var text string
		for range 2 {
			text += fmt.Sprintf("ERROR nova [req-%s a b] port %[1]s (%s) at %s took %v s on %s\n",
				rapid.StringMatching(`[a-f0-9]{8}-[a-f0-9]{4}-4[a-f0-9]{3}-[a-f0-9]{4}-[a-f0-9]{12}`).Draw(t, "id"),
				rapid.StringMatching(`fa(:[a-f0-9]{2}){5}`).Draw(t, "mac"),
				rapid.StringMatching(`\d{1,3}(\.\d{1,3}){3}|fe80::[a-f0-9]{1,4}`).Draw(t, "address"),
				rapid.Float64Range(0, 1e6).Draw(t, "seconds"),
				time.Unix(rapid.Int64Range(0, 2e9).Draw(t, "time"), 0).Format(time.ANSIC))
		}
		if groups := groupsOf(text); len(groups) != 1 || groups[0].Count != 2 {
			t.Fatal(summary(groups))
		}
	})
}

func TestSecretsAreMaskedBeforeTheCut(t *testing.T) {
	secret.Register("QQQQQQQQQQQQZZZZZZZZZZZZ")
	groups := groupsOf("ERROR shop " + strings.Repeat("QQQQQQQQQQQQZZZZZZZZZZZZ and ", 3000))
	if text := groups[0].Example + groups[0].Signature; strings.ContainsAny(text, "QZ") || len(groups[0].Example) > maxExampleBytes {
		t.Errorf("%d bytes, or part of the secret is left", len(text))
	}
}

func TestAnyBytesGiveValidText(t *testing.T) {
	pieces := rapid.OneOf(rapid.SampledFrom([]string{"\n", "ERROR", " ", "[warn", tracebackStart, `  File "`, "\xff", "\x00"}), rapid.String())
	rapid.Check(t, func(t *rapid.T) {
		for _, g := range groupsOf(strings.Join(rapid.SliceOf(pieces).Draw(t, "log"), "")) {
			if !utf8.ValidString(g.Example + g.Signature) {
				t.Fatalf("%q %q", g.Example, g.Signature)
			}
		}
	})
}

func TestBoundKeepsErrorsFirstAndStaysSmall(t *testing.T) {
	groups := make([]evidence.LogGroup, 1000)
	for i := range groups {
		groups[i] = evidence.LogGroup{Service: api, Level: levelWarning, Signature: strings.Repeat("s", maxSignatureBytes), Example: strings.Repeat("x", maxExampleBytes)}
	}
	groups[999].Level = levelError
	kept, omitted := Bound(groups)
	stored, _ := json.Marshal(kept)
	if len(kept)+omitted != 1000 || kept[0].Level != levelError || len(kept[0].Example) != maxExampleBytes || len(stored) > 130<<10 {
		t.Errorf("kept %d in %d bytes, omitted %d, first is a %s", len(kept), len(stored), omitted, kept[0].Level)
	}
}

func TestJournalWritersAreKeptApart(t *testing.T) {
	record := func(cursor string, pid, priority int, message string) string {
		return fmt.Sprintf(`{"__CURSOR":%q,"_SYSTEMD_UNIT":"api.service","_PID":"%d","PRIORITY":"%d","__REALTIME_TIMESTAMP":"105000000","MESSAGE":%s}`+"\n", cursor, pid, priority, message)
	}
	text := record("mark", 1, 6, `"ERROR shop before the mark"`) + record("", 3, 4, "[99,97,102,233]") + record("", 3, 6, "null")
	for line := range strings.SplitSeq(strings.TrimSpace(bareTraceback), "\n") {
		text += record("", 1, 6, fmt.Sprintf("%q", line)) + record("", 2, 6, fmt.Sprintf("%q", line))
	}
	groups := newGrouper(secret.Mask)
	readJournal(text, []plan.Service{{Service: api}}, map[string]bool{"mark": true}, newClock("110.0 +0000", "100", time.Unix(1000, 0)), groups)
	got := groups.sorted()
	if diff := cmp.Diff([]string{"error x2, 5 lines: KeyError: 'apple' (api.py get)", "warning x1, 1 lines: café"}, summary(got)); diff != "" {
		t.Fatal(diff)
	}
	if !got[0].First.Equal(time.Unix(995, 0)) {
		t.Errorf("time %v is not on our clock", got[0].First)
	}
}
