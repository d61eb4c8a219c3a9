package systemtest

import (
	"encoding/json"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"cimut/cmd/cimut/internal/demo"
	"cimut/pkg/bus"
	"cimut/pkg/campaign"
	"cimut/pkg/fault"
	"cimut/pkg/report"
	"cimut/pkg/sample"
)

const ordering = `
workload:
  timeout: 20s
  http:
    - {name: reset, method: POST, url: "{shop}/reset"}
    - {name: order, url: "{shop}/orders", body: '{"item": "apple", "quantity": 2}', expect: {json: {total: "400"}}}
`

// shopFaults holds edits of the shop, and the verdicts they get under the ordering workload.
var shopFaults = map[string]struct{ file, original, mutated, verdict string }{
	"crash":     {"worker.py", "import orders", "import order", "explicit-error"},
	"error":     {"api.py", `item["price"]`, `item["cost"]`, "functional-impact"},
	"shipping":  {"orders.py", "SHIPPING_CENTS = 300", "SHIPPING_CENTS = 301", "functional-impact"},
	"harmless":  {"api.py", "not name.isalpha()", "False", "no-effect"},
	"unreached": {"orders.py", "days_since_delivery > 30", "days_since_delivery > 300", "not-activated"},
	"hang":      {"api.py", `log.info("order %s placed", order["id"])`, "time.sleep(3600)", "functional-impact"},
}

// user is someone with a data directory, or an outside NATS.
type user struct {
	*testing.T
	dataDir string
	flags   []string
}

func newUser(t *testing.T) *user {
	return &user{T: t, dataDir: t.TempDir(), flags: []string{"--failover", "3s"}}
}

func (u *user) cimut(args ...string) *process {
	u.Helper()
	return launch(u.T, "cimut", append(append(args, "--data-dir", u.dataDir), u.flags...)...)
}

func (u *user) decode(into any, args ...string) {
	u.Helper()
	check(u.T, json.Unmarshal([]byte(u.cimut(append(args, "--format", "json")...).exits(0).stdout.String()), into))
}

func (u *user) report() (r report.Report) {
	u.Helper()
	u.decode(&r, "report")
	return r
}

func (u *user) status() (s bus.Status) {
	u.Helper()
	u.decode(&s, "status")
	return s
}

// stage is a shop behind SSH, and a user who runs campaigns on it.
type stage struct {
	*user
	shop      *sample.Shop
	targets   []campaign.Target
	originals map[string]string
}

func newStage(t *testing.T) *stage {
	d := must(demo.Start(t.Context(), t.TempDir()))
	t.Cleanup(func() { check(t, d.Stop()) })
	return stageOn(t, d.Shop, d.Target)
}

func stageOn(t *testing.T, shop *sample.Shop, targets ...campaign.Target) *stage {
	s := &stage{user: newUser(t), shop: shop, targets: targets}
	s.originals = hashes(shop.Root)
	// A test that ends with a host held must not leave its watchdog running.
	t.Cleanup(func() { <-s.restore().done })
	return s
}

func (s *stage) restore() *process {
	host := s.targets[0].Hosts[0]
	return launch(s.T, "cimut", "restore", host.SSH, "-i", host.IdentityFile, "--known-hosts", host.KnownHosts,
		"-F", os.DevNull, "--state-dir", host.StateDir, "--password-file", host.PasswordFile)
}

// campaign writes a campaign file from its text and the named shopFaults.
func (s *stage) campaign(text string, ids ...string) string {
	path := filepath.Join(s.TempDir(), "campaign.yaml")
	settings := demo.Settings(s.shop, s.targets...)
	settings["faults"] = s.faults(ids...)
	if !strings.Contains(text, "\nname:") {
		settings["name"] = "test"
	}
	check(s.T, demo.Write(path, text+"\n", settings))
	return path
}

func (s *stage) faults(ids ...string) (faults []fault.Fault) {
	for _, id := range ids {
		known := shopFaults[id]
		before, _, _ := strings.Cut(string(must(os.ReadFile(s.source(known.file)))), known.original)
		faults = append(faults, fault.Fault{ID: id, Edit: fault.Edit{
			File: known.file, Line: strings.Count(before, "\n") + 1, Original: known.original, Mutated: known.mutated,
		}})
	}
	return faults
}

func (s *stage) source(name string) string { return filepath.Join(s.shop.Root, name) }

func hashes(dir string) map[string]string {
	found := map[string]string{}
	for _, path := range must(filepath.Glob(filepath.Join(dir, "*.py"))) {
		if content, err := os.ReadFile(path); err == nil {
			found[filepath.Base(path)] = fault.Hash(content)
		}
	}
	return found
}

func (s *stage) clean() bool { return maps.Equal(hashes(s.shop.Root), s.originals) }

// awaitHang returns once the fault "hang" is in the file.
func (s *stage) awaitHang() {
	s.Helper()
	eventually(s.T, "the fault is in", func() bool {
		return strings.Contains(string(must(os.ReadFile(s.source("api.py")))), "sleep(3600)")
	})
}

// restored checks that the sources are as they were, with nothing beside them, and that the shop works.
func (s *stage) restored() {
	s.Helper()
	if !s.clean() {
		s.Fatal("the sources are not as they were")
	}
	for _, entry := range must(os.ReadDir(s.shop.Root)) {
		if _, known := s.originals[entry.Name()]; !known && entry.Name() != "__pycache__" {
			s.Errorf("%s was left beside the sources", entry.Name())
		}
	}
	check(s.T, s.shop.Wait(s.Context()))
}

// judged checks that each of the named shopFaults has exactly one result for each repeat, with its known verdict.
func (s *stage) judged(repeats int, ids ...string) report.Report {
	s.Helper()
	got, want := map[string]string{}, map[string]string{}
	r := s.report()
	for _, entry := range r.Experiments {
		got[fmt.Sprint(entry.Fault, " ", entry.Repeat)] += string(entry.Verdict)
	}
	for _, id := range ids {
		for repeat := 1; repeat <= repeats; repeat++ {
			want[fmt.Sprint(id, " ", repeat)] = shopFaults[id].verdict
		}
	}
	if diff := cmp.Diff(want, got); diff != "" {
		s.Fatalf("verdicts (-want +got):\n%s\n%s", diff, s.cimut("report", "--format", "csv").exits(0).stdout.String())
	}
	return r
}
