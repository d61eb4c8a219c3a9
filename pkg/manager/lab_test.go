//go:build integration

package manager

import (
	"context"
	"slices"
	"strings"
	"testing"

	"cimut/pkg/campaign"
	"cimut/pkg/evidence"
	"cimut/pkg/remote"
	"cimut/pkg/target"
	"cimut/pkg/testkit/lab"
)

const trialUnit = `mkdir /run/cimut-test && cd /run/cimut-test && chown stack . && cat >forking.py &&
systemd-run -q -u cimut-test -p User=stack -p KillMode=process -p StartLimitBurst=2 -p StartLimitIntervalSec=600 \
  -p WorkingDirectory="$PWD" /usr/bin/python3 forking.py`

func TestLabRestartsPastTheStartLimitAndLeavesNoWorker(t *testing.T) {
	login := lab.Login(t)
	// Without Sudo, only systemctl goes through sudo.
	login.Sudo = false
	client := remote.New(login)
	defer client.Close()
	b := &bench{T: t, host: &target.Host{Remote: client}, settings: campaign.Services{Modules: map[string][]string{"m": {"cimut-te*"}}}}
	asRoot := func(script, input string) {
		_, err := client.Output(context.Background(), remote.Command{Script: `sudo sh -c "$1"`, Args: []string{script}, Stdin: strings.NewReader(input)})
		b.check(err)
	}
	defer asRoot("systemctl kill -s KILL cimut-test; systemctl stop cimut-test; systemctl reset-failed cimut-test; rm -r /run/cimut-test", "")
	asRoot(trialUnit, forking)

	var err error
	b.host.Services, err = b.manager().Discover(t.Context())
	b.check(err)
	b.check(b.manager().CheckRights(t.Context(), b.host.Services))
	var pids []int
	for guests := 1; guests <= 4; guests++ {
		eventually(t, "one master, one worker and every guest run", func() bool {
			processes, err := b.manager().Processes(t.Context())
			b.check(err)
			renewed := slices.DeleteFunc(slices.Clone(processes["cimut-test"]), func(pid int) bool { return slices.Contains(pids, pid) })
			if len(renewed) != 3 || len(processes["cimut-test"]) != 2+guests {
				return false
			}
			pids = processes["cimut-test"]
			return true
		})
		b.check(b.runScript())
	}
	if state := b.state(); state.Status != evidence.Active || state.Restarts != 0 {
		t.Errorf("%+v", state)
	}
}
