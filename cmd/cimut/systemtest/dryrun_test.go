package systemtest

import "testing"

func TestADryRunForetellsTheRunAndLearnsFromIt(t *testing.T) {
	s := newStage(t)
	file := s.campaign(ordering, "crash", "error", "unreached")
	s.cimut("run", file, "--dry-run").exits(0, `item["cost"]`,
		"# crash: edited, with a restart of api, store, worker\n", "# error: switched", "# unreached: switched",
		"2 switched, 2 edited, 5 without a fault", "The survey may spare", "a rough guess")
	s.cimut("status").exits(2, "no such campaign")
	s.restored()

	s.cimut("run", file).exits(0)
	s.cimut("run", file, "--dry-run").exits(0,
		"# crash: edited, with a restart of worker\n", "# error: switched", "# unreached: not run",
		"1 switched, 2 edited, 5 without a fault", "by the times of run "+s.status().Run.ID)

	changed := s.campaign("restart: reboot\nlimit: 1"+ordering, "crash", "error")
	s.cimut("run", changed, "--dry-run").exits(0, "# crash: edited, with a reboot", "# error: not run, being beyond the limit")
}
