package systemtest

import (
	"fmt"
	"net/http"
	"sync/atomic"
	"testing"

	"cimut/pkg/cloud"
	"cimut/pkg/testkit/cloudtest"
)

func TestAResumeRefusesOtherPeoplesServersButNotABrokenCloud(t *testing.T) {
	s := newStage(t)
	var listing atomic.Value
	listing.Store(`[{"name": "cimut-0123456789ab-left"}]`)
	standIn := cloudtest.Start(t, cloud.Compute, func(w http.ResponseWriter, _ *http.Request) {
		fmt.Fprintf(w, `{"services": [], "servers": %s}`, listing.Load())
	})
	s.targets[0].Cloud, s.targets[0].CloudsFile = standIn.Cloud, standIn.CloudsFile
	run := s.cimut("run", s.campaign(brief+"survey: {skip: true}"+ordering, "hang"))
	s.awaitHang()
	run.kill()

	listing.Store(`[{"name": "cimut-0123456789ab-left"}, {"name": "payroll"}]`)
	run.again().exits(2, "not resumed", `(1, such as "payroll")`)
	s.restored()

	listing.Store("null")
	resumed := s.cimut("resume")
	s.awaitHang()
	s.cimut("cancel").exits(0)
	resumed.exits(1, "could not look for other people's servers")
	s.restored()
}
