package systemtest

import (
	"fmt"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"cimut/cmd/cimut/internal/demo"
	"cimut/pkg/fault"
)

// The other verdicts and flags come from real faults in the tests of the demo, the ladder and the lab.
func TestRealFaultsRaiseTheirFlags(t *testing.T) {
	s := newStage(t)
	toggle := filepath.Join(t.TempDir(), "toggle")
	edit := func(id, known, mutated string) fault.Fault {
		f := s.faults(known)[0]
		f.ID, f.Mutated = id, mutated
		return f
	}
	settings := demo.Settings(s.shop, s.targets...)
	services := s.shop.Services()
	services.Modules = map[string][]string{"front": {"api"}, "back": {"worker", "store"}}
	settings["services"], settings["source_root"] = services, map[string]string{"front": s.shop.Root}
	settings["faults"] = []fault.Fault{
		edit("silent", "error", "1"),
		edit("late", "hang", `order["total"] = 0; order["id"] = "none"`),
		edit("propagated", "hang", `web.call("store", "POST", "/stock/apple", {})`),
		edit("flaky", "hang", fmt.Sprintf("open(%q, 'x')", toggle)),
		edit("uncompiled", "hang", "("),
	}
	file := filepath.Join(t.TempDir(), "campaign.yaml")
	steps := strings.Replace(ordering, `"400"}}}`, `"400"}}, save: {order: id}}`, 1) + `    - {name: cancel, method: DELETE, url: "{shop}/orders/{order}"}`
	check(t, demo.Write(file, "name: test\nrepeats: 2"+steps+"\n", settings))
	s.cimut("run", file).exits(0)

	got := map[string]string{}
	for _, entry := range s.report().Experiments {
		if entry.Repeat == 2 {
			got[entry.Fault] = fmt.Sprintf("%s%s", entry.Verdict, slices.Sorted(slices.Values(entry.Flags)))
		}
	}
	want := map[string]string{
		"silent":     "functional-impact[silent]",
		"late":       "functional-impact[late]",
		"propagated": "functional-impact[logged propagated]",
		"flaky":      "functional-impact[flaky logged]",
		"uncompiled": "explicit-error[does-not-compile logged]",
	}
	if diff := cmp.Diff(want, got); diff != "" {
		t.Errorf("verdicts and flags (-want +got):\n%s", diff)
	}
	s.restored()
}
