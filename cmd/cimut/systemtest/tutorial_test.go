//go:build integration && slow

package systemtest

import (
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"cimut/pkg/testkit/docs"
	"cimut/pkg/verdict"
)

func TestLabTutorialReachesAReport(t *testing.T) {
	const state = "sha256sum /usr/lib/python3/dist-packages/neutron/plugins/ml2/plugin.py"
	before := onLab(t, state)
	u, dir := newUser(t), t.TempDir()
	u.flags = nil
	// The first block starts the lab, which is up.
	commands := append(docs.Blocks(t, "docs/tutorial.md", "sh")[1:], "cp report.html "+dir)
	u.types(dir, commands...).exitsWithin(15*time.Minute, 0, "5 of 96 faults", "survey run", "as an edit")

	summary := u.report().Summary
	if summary.Experiments != 5 || summary.Verdicts[verdict.Unknown] > 0 || summary.Flags[verdict.Propagated] == 0 || summary.Disagreements > 0 {
		t.Errorf("the results are not as the tutorial says:\n%s", u.cimut("report").exits(0).stdout.String())
	}
	if !strings.Contains(string(must(os.ReadFile(filepath.Join(dir, "report.html")))), "</html>") {
		t.Error("report.html is not a whole page")
	}
	if after := onLab(t, state); after != before {
		t.Errorf("Neutron's file was %s, and is %s", before, after)
	}
}
