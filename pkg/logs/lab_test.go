//go:build integration

package logs

import (
	"crypto/rand"
	"testing"

	"github.com/google/go-cmp/cmp"

	"cimut/pkg/plan"
	"cimut/pkg/remote"
	"cimut/pkg/target"
	"cimut/pkg/testkit/lab"
)

func TestLabJournalIsReadFromTheMark(t *testing.T) {
	client := remote.New(lab.Login(t))
	defer client.Close()
	unit := "cimut-test-" + rand.Text()
	host := &target.Host{Remote: client, Services: []plan.Service{{Name: unit}}}
	// The unit fails, so systemd has warnings of its own about it. The sleep lets journald see whose process it is.
	run := func(code string) string {
		return `systemd-run -q --wait --collect --unit "$1" sh -c '"$@"; sleep 0.3; exit 1' sh python3 -c '` + code + `'; journalctl --sync`
	}
	before := remote.Command{Script: run(`print("ERROR shop early")`), Args: []string{unit}, Root: true}
	reading := readAround(t, &plan.Plan{}, host, before, run(`import os, time; os.write(2, b"WARNING shop caf\xe9\nINFO shop on\n"); time.sleep(0.3); {}["key"]`))
	want := []string{"error x1, 3 lines: KeyError: 'key' (<string> <module>)", "warning x1, 1 lines: shop café"}
	if diff := cmp.Diff(want, summary(reading.Groups)); diff != "" || len(reading.Gaps) > 0 {
		t.Error(diff, reading.Gaps)
	}

	before.Script = `systemd-run -q --collect --unit "$1" -p Type=notify -p NotifyAccess=all sh -c 'trap "echo ERROR shop stopping; exit" TERM; systemd-notify --ready; sleep 20 & wait'`
	reading = readAround(t, &plan.Plan{}, host, before, `systemctl stop "$1"; `+run(`print("ERROR shop started")`), unit)
	if diff := cmp.Diff([]string{"error x1, 1 lines: shop started"}, summary(reading.Groups)); diff != "" {
		t.Error("after a restart:", diff)
	}
}
