package systemtest

import (
	"os"
	"strings"
	"syscall"
	"testing"
	"time"

	"cimut/pkg/bus"
)

// hanging holds the fault "hang" in as a real edit for as long as a test needs.
var hanging = "restart: all\nsurvey: {skip: true}\nfault_free: {runs: 1}" + strings.Replace(ordering, "20s", "10m", 1)

func TestASignalRestoresBeforeTheCommandExits(t *testing.T) {
	for _, signal := range []syscall.Signal{syscall.SIGINT, syscall.SIGTERM} {
		t.Run(signal.String(), func(t *testing.T) {
			s := newStage(t)
			run := s.cimut("run", s.campaign(hanging, "hang"))
			s.awaitHang()
			run.signal(signal)
			run.exits(1, "hosts restored")
			s.restored()
		})
	}
}

func TestPauseResumeAndCancelFromAnotherTerminal(t *testing.T) {
	s := newStage(t)
	run := s.cimut("run", s.campaign(hanging, "harmless", "hang"))
	s.awaitHang()
	s.cimut("status").exits(0, "running", "1 of 2")
	s.cimut("delete", "test").exits(2, "cancel")
	s.cimut("pause").exits(0, "paused")
	s.restored()
	s.cimut("resume").exits(0)
	s.awaitHang()
	s.cimut("cancel").exits(0, "cancelled")
	run.exits(1, "cancelled")
	s.restored()
	s.cimut("resume").exits(2, "cancelled")
}

func TestAKilledRunResumesAndKeepsItsResults(t *testing.T) {
	s := newStage(t)
	text := strings.Replace(hanging, "10m", "4s", 1)
	file := s.campaign(text, "error", "hang")
	changed := s.campaign("repeats: 2\n"+text, "error", "hang")
	run := s.cimut("run", file)
	s.awaitHang()
	run.kill()
	kept := s.report().Experiments[0].Key

	s.cimut("run", changed).exits(2, "changed", "--fresh")
	s.restored()
	s.cimut("run", file).exits(0, "resuming")
	if r := s.judged(1, "error", "hang"); r.Experiments[0].Key != kept {
		t.Errorf("the finished experiment was redone: %v, then %v", kept, r.Experiments[0].Key)
	}
	s.restored()
}

func TestAfterAKillTheHostRestoresItself(t *testing.T) {
	s := newStage(t)
	run := s.cimut("run", s.campaign(hanging+"recovery: {deadline: 5s}", "hang"))
	s.awaitHang()
	run.kill()
	eventually(t, "the host has restored itself", s.clean)
}

func TestRestoreByAnyoneEndsTheCampaignsHold(t *testing.T) {
	s := newStage(t)
	file := s.campaign(hanging, "hang")
	run := s.cimut("run", file)
	s.awaitHang()
	newUser(t).cimut("run", file).exits(2, "campaign test")
	s.restore().exits(0)
	run.exits(1, "cimut restore")
	s.restored()
}

func TestADeployInTheMiddleIsKeptAndStopsTheTarget(t *testing.T) {
	s := newStage(t)
	deployed := append(must(os.ReadFile(s.source("api.py"))), "# a new release\n"...)
	run := s.cimut("run", s.campaign(strings.Replace(hanging, "10m", "4s", 1), "hang", "error"))
	s.awaitHang()
	check(t, os.WriteFile(s.source("api.py"), deployed, 0o644))
	run.exits(3, "someone else changed")
	if got := must(os.ReadFile(s.source("api.py"))); string(got) != string(deployed) {
		t.Error("the deployed file was overwritten")
	}
	if r := s.report(); len(r.Experiments) != 1 || r.Experiments[0].Verdict != "inconclusive" || r.Summary.FaultFree.Runs != 1 {
		t.Errorf("want one inconclusive experiment and nothing after it, got %+v", r.Summary)
	}
}

func TestABudgetEndsAnExperimentThatWouldOutlastIt(t *testing.T) {
	s := newStage(t)
	s.cimut("run", s.campaign(hanging, "hang"), "--budget", "8s").exitsWithin(time.Minute, 0)
	if phase := s.status().Phase; phase != bus.OutOfTime {
		t.Errorf("phase %s", phase)
	}
	if summary := s.report().Summary; summary.Experiments != 0 || summary.Pending != 1 {
		t.Errorf("want the experiment pending, got %+v", summary)
	}
	s.restored()
}

func TestAKilledCampaignCanBeCancelledWhileAnotherRunsFromTheSameDataDirectory(t *testing.T) {
	killed, other := newStage(t), newStage(t)
	other.dataDir = killed.dataDir
	other.cimut("run", other.campaign("\nname: other\n"+hanging, "hang"))
	run := killed.cimut("run", killed.campaign(hanging, "hang"))
	other.awaitHang()
	killed.awaitHang()
	run.kill()
	killed.cimut("cancel", "test").exits(0, "cancelled")
	killed.restored()
	other.cimut("status", "other").exits(0, "running")
}
