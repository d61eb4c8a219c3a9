//go:build integration

package manager

import (
	"testing"

	"cimut/pkg/campaign"
	"cimut/pkg/plan"
	"cimut/pkg/remote"
	"cimut/pkg/target"
	"cimut/pkg/testkit/sshd"
)

func TestRightsThatNeedAPasswordAreRefused(t *testing.T) {
	// The checks only ask sudo about these programs, which this machine may lack.
	server := sshd.Start(t, sshd.Options{User: "stack", Setup: `mkdir /run/bin; for name in systemctl reboot; do cp /bin/true /run/bin/$name; done`})
	host := &target.Host{Remote: remote.New(server.Config())}
	defer host.Remote.Close()
	var settings campaign.Services
	services := []plan.Service{{Name: "web@a:b"}}
	const asks, free = "stack ALL=(ALL) ALL\n", "stack ALL=(root) NOPASSWD: "
	printed := Sudoers(settings, "stack", services) + RebootSudoers(settings, "stack")
	for rules, want := range map[string][2]bool{
		asks + free + "/bin/true": {false, false},
		asks + printed:            {true, true},
		printed + asks:            {false, false},
		asks + free + "/usr/bin/systemctl restart web*":             {true, false},
		asks + "stack ALL=(nobody) NOPASSWD: ALL":                   {false, false},
		"Defaults:stack !authenticate\n" + asks:                     {true, true},
		free + "/bin/true, PASSWD: /usr/bin/systemctl restart web*": {false, false},
	} {
		server.Run(`printf 'Defaults !fqdn, secure_path=/run/bin\n%s\n' "$1" | sed -E 's,/usr/s?bin/,/run/bin/,g' >/etc/sudoers.d/test`, rules)
		restart, reboot := For(settings, host).CheckRights(t.Context(), services), CheckReboot(t.Context(), settings, host)
		if want != [2]bool{restart == nil, reboot == nil} {
			t.Errorf("%s\nrestart: %v\nreboot: %v", rules, restart, reboot)
		}
	}
}
