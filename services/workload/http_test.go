package workload

import (
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"cimut/pkg/campaign"
	"cimut/pkg/evidence"
	"cimut/pkg/loopback"
	"cimut/pkg/remote"
	"cimut/pkg/sample"
	"cimut/services/workload/internal/step"
)

type texts = map[string]string

// webRig serves handler as {base}.
func webRig(t *testing.T, handler http.HandlerFunc, steps ...campaign.HTTPStep) *rig {
	server := httptest.NewServer(handler)
	t.Cleanup(server.Close)
	return newRig(t, campaign.Workload{HTTP: steps}, campaign.Target{Vars: texts{"base": server.URL}})
}

func TestStepsPassValuesOnAndPollTheSampleService(t *testing.T) {
	shop, err := sample.Start(t.Context(), t.TempDir())
	if err != nil {
		t.Fatal(err)
	}
	defer func() { _ = shop.Stop() }()
	r := newRig(t, campaign.Workload{
		HTTP: []campaign.HTTPStep{
			{Name: "order", URL: "{shop}/orders", Body: `{"item": "{item}", "quantity": 2}`, Save: texts{"order": "id"},
				Expect: campaign.HTTPExpect{Status: 201, JSON: texts{"total": "400.0"}}},
			{Name: "wait", URL: "{shop}/orders/{order}", Poll: campaign.Duration(10 * time.Millisecond), Expect: campaign.HTTPExpect{Contains: "fulfilled"}},
		},
		Command: []campaign.CommandStep{{Name: "echo", Run: `echo "$item $order $client $CIMUT_TARGET"`, Contains: "apple 1 1 one"}},
	}, campaign.Target{Vars: texts{"shop": shop.URL, "item": "apple"}})
	r.run()
}

func TestHowAnAnswerIsJudged(t *testing.T) {
	handler := func(w http.ResponseWriter, r *http.Request) {
		w.Header().Set("X-Request-Id", "req-1")
		switch r.URL.Path {
		case "/broken":
			http.Error(w, "no database", http.StatusInternalServerError)
		case "/moved":
			http.Redirect(w, r, "/", http.StatusFound)
		case "/text":
			fmt.Fprint(w, "caf\xe9")
		case "/silent":
			<-r.Context().Done()
		default:
			fmt.Fprint(w, `{"state": "new", "tags": [1, 2], "gone": null}`)
		}
	}
	for _, c := range []struct {
		path    string
		expect  campaign.HTTPExpect
		poll    time.Duration
		want    evidence.Result
		message string
	}{
		{path: "/", expect: campaign.HTTPExpect{JSON: texts{"tags": "[1,2]", "tags.#": "2", "gone": "null"}}, want: evidence.OK},
		{path: "/broken", want: evidence.APIError, message: "no database"},
		{path: "/broken", expect: campaign.HTTPExpect{Status: 500}, want: evidence.OK},
		{path: "/", expect: campaign.HTTPExpect{Status: 404}, want: evidence.WrongResult, message: "status 200, expected 404"},
		{path: "/", expect: campaign.HTTPExpect{Contains: "old"}, want: evidence.WrongResult, message: `contain "old"`},
		{path: "/", expect: campaign.HTTPExpect{JSON: texts{"state": "done"}}, want: evidence.WrongResult, message: `state is "new", expected done`},
		{path: "/", expect: campaign.HTTPExpect{JSON: texts{"id": "1"}}, want: evidence.WrongResult, message: "has no id"},
		{path: "/text", expect: campaign.HTTPExpect{JSON: texts{"id": "1"}}, want: evidence.WrongResult, message: "not JSON: caf\uFFFD"},
		{path: "/moved", expect: campaign.HTTPExpect{Contains: "new"}, want: evidence.OK},
		{path: "/moved", expect: campaign.HTTPExpect{Status: 302}, want: evidence.OK},
		{path: "/silent", want: evidence.Hang, message: "not done after"},
		{path: "/", expect: campaign.HTTPExpect{Contains: "done"}, poll: 10 * time.Millisecond, want: evidence.Hang, message: "not done after"},
	} {
		r := webRig(t, handler, campaign.HTTPStep{Name: "get", URL: "{base}" + c.path, Expect: c.expect, Poll: campaign.Duration(c.poll)})
		if c.want == evidence.Hang {
			r.record.Experiment.StepSeconds = map[string]float64{"get": 0.2}
		}
		got := r.run(c.want).Steps[0]
		wantText(t, got.Message, c.message)
		if c.want != evidence.Hang && got.RequestID != "req-1" {
			t.Errorf("%s: request id %q", c.path, got.RequestID)
		}
	}
}

func TestAFailureSkipsOnlyTheStepsThatNeedIt(t *testing.T) {
	webRig(t, func(w http.ResponseWriter, r *http.Request) {
		if r.Method == http.MethodPost {
			w.WriteHeader(http.StatusInternalServerError)
		}
	},
		campaign.HTTPStep{Name: "make", URL: "{base}/", Body: "{}", Save: texts{"id": "id"}},
		campaign.HTTPStep{Name: "show", URL: "{base}/{id}"},
		campaign.HTTPStep{Name: "list", URL: "{base}/"},
	).run(evidence.APIError, evidence.Skipped, evidence.OK)
}

func TestAHeadersSecretIsSentButNotRecorded(t *testing.T) {
	var leaked atomic.Bool
	elsewhere := httptest.NewServer(http.HandlerFunc(func(http.ResponseWriter, *http.Request) { leaked.Store(true) }))
	defer elsewhere.Close()
	r := webRig(t, func(w http.ResponseWriter, r *http.Request) {
		if r.Header.Get("X-Shop") == "is planted-0a1b2c" {
			w.Header().Set("Location", elsewhere.URL)
			w.WriteHeader(http.StatusFound)
			_, _ = io.WriteString(w, "you said "+r.Header.Get("X-Shop"))
		}
	}, campaign.HTTPStep{Name: "get", URL: "{base}/", Headers: texts{"X-Shop": "is ${SHOP_WORD}"}})
	if _, err := r.try(); !errors.Is(err, step.ErrSettings) || !strings.Contains(err.Error(), "SHOP_WORD") {
		t.Fatalf("without the variable: %v", err)
	}
	t.Setenv("SHOP_WORD", "planted-0a1b2c")
	message := r.run(evidence.WrongResult).Steps[0].Message
	wantText(t, message, "you said")
	if strings.Contains(message, "planted") || leaked.Load() {
		t.Errorf("the secret got out: %q, redirected %v", message, leaked.Load())
	}
}

func TestALostTunnelIsOurTrouble(t *testing.T) {
	gateway, err := loopback.Start(t.TempDir())
	if err != nil {
		t.Fatal(err)
	}
	var cutting atomic.Bool
	r := webRig(t, func(_ http.ResponseWriter, request *http.Request) {
		if cutting.Load() {
			gateway.Cut()
			<-request.Context().Done()
		}
	}, campaign.HTTPStep{Name: "get", URL: "{base}/"})
	r.plan.Campaign.Targets[0].ViaSSH = true
	r.plan.Campaign.Targets[0].Hosts = []campaign.Host{{Config: gateway.Config()}}
	r.run()
	cutting.Store(true)
	if _, err := r.try(); !errors.Is(err, remote.ErrUnreachable) {
		t.Errorf("cut in the middle of a request: err = %v", err)
	}
	_ = gateway.Close()
	if _, err := r.try(); !errors.Is(err, remote.ErrUnreachable) {
		t.Errorf("err = %v", err)
	}
}
