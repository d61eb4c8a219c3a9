package systemtest

import (
	"fmt"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"cimut/cmd/cimut/internal/demo"
	"cimut/pkg/archive"
	"cimut/pkg/evidence"
)

func TestWhatRestartsAfterASwitchedHangAndALeak(t *testing.T) {
	s, dir := newStage(t), t.TempDir()
	ids := []string{"harmless", "hang", "error", "unreached"} // the worker too loads the file of the last
	settings, faults := demo.Settings(s.shop, s.targets...), s.faults(ids...)
	faults[1].Operator, faults[2].Operator = "hang", "resource-leak"
	settings["faults"] = faults
	file, export := filepath.Join(dir, "campaign.yaml"), filepath.Join(dir, "export")
	check(t, demo.Write(file, "name: test\norder: listed"+strings.Replace(ordering, "20s", "5s", 1)+"\n", settings))
	s.cimut("run", file).exits(0)
	s.judged(1, ids...)
	s.restored()

	s.cimut("export", export).exits(0)
	_, records, err := archive.Read(export)
	check(t, err)
	var got []string
	for _, r := range records {
		if e := r.Experiment; e.Mode == evidence.ModeSwitch || e.Kind == evidence.Control {
			var restarted []string
			for _, service := range r.Reversion.Restart.Services {
				restarted = append(restarted, service.Name)
			}
			slices.Sort(restarted)
			got = append(got, fmt.Sprint(e.Kind, " ", e.Fault, restarted))
		}
	}
	if diff := cmp.Diff([]string{"fault harmless[]", "control []", "fault hang[api worker]", "fault error[api]"}, got); diff != "" {
		t.Error(diff)
	}
}
