package logs

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"cimut/pkg/campaign"
	"cimut/pkg/loopback"
	"cimut/pkg/plan"
	"cimut/pkg/remote"
	"cimut/pkg/secret"
	"cimut/pkg/target"
)

func TestFilesAreReadFromTheMark(t *testing.T) {
	server, err := loopback.Start(t.TempDir())
	if err != nil {
		t.Fatal(err)
	}
	defer server.Close()
	host := &target.Host{Remote: remote.New(server.Config()), Services: []plan.Service{{Service: api}}}
	defer host.Remote.Close()
	const old = `echo ERROR shop logged long before the mark >"$1"`
	const one, two = `echo ERROR shop one >>"$1"; `, `echo ERROR shop two >>"$1"; `
	for name, c := range map[string]struct{ before, after, want, gap string }{
		"untouched":       {old, "", "", ""},
		"appended":        {old, one + two, "shop one,shop two", ""},
		"created":         {"", one, "shop one", ""},
		"renamed":         {old, one + `mv "$1" "$1-20270105"; ` + two, "shop one,shop two", ""},
		"not yet renewed": {old, one + `mv "$1" "$1.1"`, "shop one", ""},
		"copied":          {old, one + `cp "$1" "$1.1"; : >"$1"; ` + two, "shop one,shop two", ""},
		"own mask":        {old, `echo ERROR shop card-abc >>"$1"`, "shop " + maskOf(t, "card-abc"), ""},
		"earlier request": {old, `echo "ERROR shop [req-hung] timed out" >>"$1"; ` + one, "shop one", ""},
		"missing":         {"", "", "", "No such file"},
		"flood":           {old, one + `head -c 34000000 /dev/zero >>"$1"`, "shop one", "only the first 32768 KiB"},
	} {
		t.Run(name, func(t *testing.T) {
			dir := filepath.Join(t.TempDir(), "it's a $dir")
			if err := os.Mkdir(dir, 0o700); err != nil {
				t.Fatal(err)
			}
			p := &plan.Plan{Campaign: campaign.Campaign{
				Services: campaign.Services{Manager: "command"}, Logs: campaign.Logs{Files: []string{dir + "/{service}.log"}}, Mask: ownMask,
			}}
			reading := readAround(t, p, host, remote.Command{Script: c.before, Args: []string{dir + "/api.log"}}, c.after)
			var signatures []string
			for _, group := range reading.Groups {
				signatures = append(signatures, group.Signature)
			}
			if diff := cmp.Diff(c.want, strings.Join(signatures, ",")); diff != "" {
				t.Error(diff)
			}
			if gaps := strings.Join(reading.Gaps, ""); !strings.Contains(gaps, c.gap) || (gaps == "") != (c.gap == "") {
				t.Errorf("gaps %q, want %q", gaps, c.gap)
			}
		})
	}
}

var ownMask = []string{`card-\w+`}

func maskOf(t *testing.T, text string) string {
	masker, err := secret.Compile(ownMask)
	if err != nil || masker.Mask(text) == text {
		t.Fatal("not masked", err)
	}
	return masker.Mask(text)
}

// readAround runs a command, marks the logs, runs another script with the same arguments, and reads.
func readAround(t *testing.T, p *plan.Plan, host *target.Host, command remote.Command, after string, restarted ...string) Reading {
	t.Helper()
	if _, err := host.Remote.Output(t.Context(), command); err != nil {
		t.Fatal(err)
	}
	mark, err := Mark(t.Context(), p, host)
	if err != nil || mark.BootID == "" {
		t.Fatal(mark, err)
	}
	command.Script = after
	if _, err := host.Remote.Output(t.Context(), command); err != nil {
		t.Fatal(err)
	}
	reading, err := Read(t.Context(), p, host, mark, Earlier{Restarted: restarted, Requests: []string{"req-hung"}})
	if err != nil {
		t.Fatal(err)
	}
	return reading
}
