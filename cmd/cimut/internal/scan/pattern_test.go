package scan

import (
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"testing"

	"cimut/pkg/campaign"
)

func TestPatterns(t *testing.T) {
	for _, c := range []struct {
		campaign.Pattern
		replace, file, source string
		want                  []string
	}{
		{campaign.Pattern{Call: "self.api.*"}, "raise Timeout()", "m.py", "def f():\n  self.api.get(1,\n  2)\n  self.db.get()\n",
			[]string{"def f():\n  raise Timeout()\n\n  self.db.get()\n"}},
		{campaign.Pattern{Call: "get"}, "raise Timeout()", "m.py", "x = get()\n", []string{"x = (_ for _ in ()).throw(Timeout())\n"}},
		{campaign.Pattern{Call: "get"}, "${callee}_old(${arguments})", "m.py", "if get(1): pass\n", []string{"if get_old(1): pass\n"}},
		{campaign.Pattern{Call: "get"}, "None", "m.py", "if get(\n): pass\n", []string{"if (None\n): pass\n"}},
		{campaign.Pattern{Call: "get"}, "pass", "m.py", "get()\nx = get()\n", []string{"pass\nx = get()\n"}},
		{campaign.Pattern{Text: "get()"}, "", "m.py", "def f():\n  x = get()\n  y\n", nil},
		{campaign.Pattern{Call: "get"}, "get(", "m.py", "get()\n", nil},
		{campaign.Pattern{Call: "get"}, "put('é')", "m.py", "# coding: latin-1\nget('\xe0')\n", []string{"# coding: latin-1\nput('\xe9')\n"}},
		{campaign.Pattern{Query: `((keyword_argument name: (_) @key value: (_) @match) (#eq? @key "timeout"))`}, "0", "m.py", "f(size=1, timeout=9)\n",
			[]string{"f(size=1, timeout=0)\n"}},
		{campaign.Pattern{Regex: `^(?P<key>\w+) = (\d+)$`, Files: []string{"*.conf"}}, "${key} = -${2}", "etc/a.conf", "\ufeffa = 1\r\nb = 2\r\n",
			[]string{"\ufeffa = -1\r\nb = 2\r\n", "\ufeffa = 1\r\nb = -2\r\n"}},
		{campaign.Pattern{Text: "a.b", Files: []string{"*.sh"}}, "$${X}", "run.sh", "a.b axb", []string{"${X} axb"}},
	} {
		c.Name, c.Replace = "mine", &c.replace
		if got := mutantsOf(t, campaign.Scan{Patterns: []campaign.Pattern{c.Pattern}}, c.file, c.source); !slices.Equal(got, c.want) {
			t.Errorf("%q on %q: got %q", c.replace, c.source, got)
		}
	}
}

func loadPatterns(t *testing.T, text string) error {
	patterns, err := campaign.ReadPatterns(filepath.Join(saveTree(t, map[string]string{"p.yaml": text}), "p.yaml"))
	if err == nil {
		_, err = New(campaign.Scan{Patterns: patterns})
	}
	return err
}

func TestBadPatternsAreRefused(t *testing.T) {
	for pattern, want := range map[string]string{
		"{name: a, call: f}":                       "p.yaml:1: patterns[0]: replace is missing",
		"{name: a, call: f, text: f, replace: x}":  "exactly one of",
		"{name: a, regex: (, replace: x}":          "patterns[0].regex",
		"{name: a, query: (nonsense), replace: x}": "pattern a: query",
		"{name: a, query: (call), replace: x}":     "@match",
		"{name: a, call: f, replace: '${args}'}":   "unknown part ${args}",
		"{name: hang, call: f, replace: x}":        "built-in",
	} {
		wantError(t, loadPatterns(t, "patterns: ["+pattern+"]"), want)
	}
}

func TestTheManualsPatternsLoad(t *testing.T) {
	page, err := os.ReadFile("../../../../docs/scan.md")
	must(t, err)
	must(t, loadPatterns(t, regexp.MustCompile("(?s)```yaml\n(patterns:.*?)```").FindStringSubmatch(string(page))[1]))
}

func TestAPatternThatGivesNothingIsNamed(t *testing.T) {
	settings := campaign.Scan{Patterns: []campaign.Pattern{
		{Name: "right", Call: "save", Replace: new("pass")}, {Name: "misspelt", Call: "safe", Replace: new("pass")},
	}}
	result := scanDir(t, settings, saveTree(t, map[string]string{"m.py": "save()\n"}), "m.py")
	want := []string{"the pattern misspelt gives no fault: it matches nothing, or its replacement does not parse"}
	if !slices.Equal(result.Notes, want) || result.Files != 1 {
		t.Errorf("%d files, with the notes %q", result.Files, result.Notes)
	}
}
