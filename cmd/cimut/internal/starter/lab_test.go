//go:build integration

package starter

import (
	"os"
	"path/filepath"
	"testing"

	"cimut/cmd/cimut/internal/prepare"
	"cimut/pkg/campaign"
	"cimut/pkg/remote"
	"cimut/pkg/testkit/lab"
)

func TestLabDraftAndPaperPassTheCheck(t *testing.T) {
	login := lab.Login(t)
	var pool remote.Pool
	defer pool.Close()
	draft, err := Inspect(t.Context(), pool.Get(login), Options{Host: login, Cloud: os.Getenv("OS_CLOUD")})
	if err != nil {
		t.Fatal(err)
	}
	if roots := draft.SourceRoot; roots["nova"] != "/opt/stack/nova" || roots["cinder"] != "/usr/lib/python3/dist-packages" {
		t.Errorf("source roots: %v", roots)
	}
	drafted := filepath.Join(t.TempDir(), "campaign.yaml")
	if err := draft.Write(drafted); err != nil {
		t.Fatal(err)
	}
	for path, faults := range map[string]int{drafted: 0, "../../../../examples/paper/campaign.yaml": 31} {
		file, err := campaign.Load(path)
		if err != nil {
			t.Fatal(err)
		}
		p, _, err := prepare.Plan(t.Context(), &pool, file, prepare.Options{MayBeEmpty: true})
		if err != nil {
			t.Fatal(err)
		}
		if services := p.Services[file.Targets[0].Name]; len(services) != 15 || len(p.Faults) != faults {
			t.Errorf("%s: %d services and %d faults", path, len(services), len(p.Faults))
		}
	}
}
