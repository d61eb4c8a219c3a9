package workload

import (
	"errors"
	"fmt"
	"io"
	"net/http"
	"path"
	"slices"
	"sync/atomic"
	"testing"

	"github.com/tidwall/gjson"

	"cimut/pkg/bus"
	"cimut/pkg/campaign"
	"cimut/pkg/cloud"
	"cimut/pkg/evidence"
	"cimut/pkg/testkit/cloudtest"
)

func networkRig(t *testing.T, api http.HandlerFunc, steps ...string) *rig {
	return newRig(t, campaign.Workload{OpenStack: &campaign.OpenStackWorkload{Steps: steps}}, cloudtest.Start(t, cloud.Network, api))
}

func TestNothingIsBuiltOnAForeignID(t *testing.T) {
	r := networkRig(t, func(w http.ResponseWriter, r *http.Request) {
		if request := r.Method + " " + path.Base(r.URL.Path); r.Method != http.MethodGet && request != "POST networks" && request != "POST security-groups" {
			t.Errorf("someone else's resource got %s", request)
		}
		fmt.Fprint(w, `{"network": {"id": "n", "name": "payroll"}, "security_group": {"id": "g", "name": "payroll"}}`)
	}, "create-network", "create-subnet", "create-security-group")
	share, err := r.try()
	if err != nil || share.Steps[1].Result != evidence.Skipped {
		t.Fatal(share.Steps, err)
	}
	wantText(t, share.Steps[0].Message, `is called "payroll"`)
	wantText(t, share.Steps[2].Message, `is called "payroll"`)
}

// leaveNetwork runs a workload on a cloud that lists its network for good, and gives the refused requests a status.
func leaveNetwork(t *testing.T, id string, status int, refused func(*http.Request) bool) *rig {
	t.Helper()
	var name atomic.Value
	r := networkRig(t, func(w http.ResponseWriter, r *http.Request) {
		if r.Method == http.MethodPost {
			body, _ := io.ReadAll(r.Body)
			name.Store(gjson.GetBytes(body, "network.name").Str)
		}
		if refused(r) {
			w.WriteHeader(status)
		}
		fmt.Fprintf(w, `{"networks": [{"id": %q, "name": %q}]}`, id, name.Load())
	}, "create-network")
	if _, err := r.try(); err != nil {
		t.Fatal(err)
	}
	return r
}

func TestAnyWorkerPassesOverWhatWasGivenUp(t *testing.T) {
	r := leaveNetwork(t, "stuck", http.StatusConflict, func(r *http.Request) bool {
		return r.Method != http.MethodGet
	})
	r.worker = newWorker(r.env, Options{})
	r.record.Experiment.GivenUp = []evidence.Resource{{Kind: "network", ID: "stuck"}}
	if check := r.sweepOnly(); !check.Healthy || len(check.Residue) > 0 {
		t.Errorf("the fault was blamed: %+v", check)
	}
}

func TestWhatIsStillListedHasNotBeenSwept(t *testing.T) {
	r := leaveNetwork(t, "ghost", http.StatusNotFound, func(r *http.Request) bool {
		return r.Method == http.MethodPost || path.Base(r.URL.Path) == "ghost"
	})
	if check := r.sweepOnly(); check.Healthy || !slices.Equal(check.Residue, []evidence.Resource{{Kind: "network", ID: "ghost"}}) {
		t.Errorf("%+v", check)
	}
}

func TestAQuotaIsTroubleOfItsOwnCause(t *testing.T) {
	_, err := networkRig(t, func(w http.ResponseWriter, _ *http.Request) {
		http.Error(w, "Quota exceeded for resources: network", http.StatusConflict)
	}, "create-network").try()
	if trouble, ok := errors.AsType[*bus.TroubleError](withCause(err)); !ok || trouble.Cause != evidence.OverQuota {
		t.Errorf("err = %v", err)
	}
}
