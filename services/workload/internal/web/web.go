// Package web runs a workload's HTTP steps.
package web

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"maps"
	"net/http"
	"slices"
	"strings"
	"time"

	"github.com/tidwall/gjson"

	"cimut/pkg/campaign"
	"cimut/pkg/cloud"
	"cimut/pkg/evidence"
	"cimut/pkg/pause"
	"cimut/services/workload/internal/step"
)

const (
	maxBody      = 16 << 20
	maxSaved     = 64 << 10
	maxRedirects = 10
)

// Script is a workload's HTTP steps, ready to run.
type Script struct {
	steps     []campaign.HTTPStep
	secrets   map[string]string
	transport http.RoundTripper
}

// New resolves the steps' secrets, and checks that the target gives every value they need.
func New(w campaign.Workload, t campaign.Target, transport http.RoundTripper) (*Script, error) {
	if problems := w.ProblemsOn(t); len(problems) > 0 {
		return nil, fmt.Errorf("%w: %s: %s", step.ErrSettings, problems[0].Path, problems[0].Cause)
	}
	secrets, err := resolveSecrets(w.HTTP)
	return &Script{steps: w.HTTP, secrets: secrets, transport: transport}, err
}

// Steps returns the steps of one pass. They add what they save to values.
func (s *Script) Steps(values step.Values) []step.Step {
	var steps []step.Step
	for _, settings := range s.steps {
		steps = append(steps, step.Step{Name: settings.Name, Do: func(ctx context.Context) (string, error) {
			return s.poll(ctx, settings, values)
		}})
	}
	return steps
}

func (s *Script) poll(ctx context.Context, settings campaign.HTTPStep, values step.Values) (string, error) {
	for _, name := range settings.Uses() {
		if _, saved := values[name]; !saved {
			return "", step.Skip("the step that saves {%s} failed", name)
		}
	}
	requestID, err := s.exchange(ctx, settings, values)
	if settings.Poll == 0 {
		return requestID, err
	}
	for err != nil && !step.IsTrouble(err) && pause.For(ctx, time.Duration(settings.Poll)) {
		// A request that the deadline cut short says less than the one before it.
		if id, latest := s.exchange(ctx, settings, values); latest == nil || ctx.Err() == nil {
			requestID, err = id, latest
		}
	}
	if failure, ok := errors.AsType[*step.Failure](err); ok && failure.Result == evidence.WrongResult {
		err = errors.New(failure.Message) // A condition that never came to hold is a hang.
	}
	return requestID, err
}

func (s *Script) exchange(ctx context.Context, settings campaign.HTTPStep, values step.Values) (string, error) {
	request, err := s.request(ctx, settings, values)
	if err != nil {
		return "", fmt.Errorf("%w: %w", step.ErrSettings, err)
	}
	client := http.Client{Transport: s.transport, CheckRedirect: func(next *http.Request, via []*http.Request) error {
		// Another origin must not get the headers, which may hold secrets.
		elsewhere := next.URL.Scheme != request.URL.Scheme || next.URL.Host != request.URL.Host
		if elsewhere || settings.Expect.Status/100 == 3 || len(via) >= maxRedirects {
			return http.ErrUseLastResponse
		}
		return nil
	}}
	response, err := client.Do(request)
	if err != nil {
		return "", err
	}
	defer response.Body.Close()
	requestID := cloud.RequestID(response.Header)
	body, err := io.ReadAll(io.LimitReader(response.Body, maxBody+1))
	switch {
	case err != nil:
		return requestID, fmt.Errorf("read the answer: %w", err)
	case len(body) > maxBody:
		return requestID, step.Wrong("the answer is over the limit of %d MiB", maxBody>>20)
	}
	if err := checkStatus(settings.Expect.Status, response.StatusCode, body); err != nil {
		return requestID, err
	}
	return requestID, cmp.Or(save(settings.Save, string(body), values), checkBody(settings.Expect, string(body), values))
}

func (s *Script) request(ctx context.Context, settings campaign.HTTPStep, values step.Values) (*http.Request, error) {
	header := http.Header{"User-Agent": {"cimut"}}
	for name, text := range settings.Headers {
		header.Set(name, fill(text, values, s.secrets, inHeader))
	}
	method := http.MethodGet
	if start := strings.TrimSpace(settings.Body); start != "" {
		method = http.MethodPost
		if header.Get("Content-Type") == "" && strings.ContainsAny(start[:1], "{[") {
			header.Set("Content-Type", "application/json")
		}
	}
	escape := verbatim
	if kind := strings.ToLower(header.Get("Content-Type")); strings.Contains(kind, "json") {
		escape = inJSON
	} else if strings.Contains(kind, "x-www-form-urlencoded") {
		escape = inForm
	}
	request, err := http.NewRequestWithContext(ctx, cmp.Or(strings.ToUpper(settings.Method), method),
		fill(settings.URL, values, nil, inURL), strings.NewReader(fill(settings.Body, values, nil, escape)))
	if err != nil {
		return nil, err
	}
	if request.URL.Scheme != "http" && request.URL.Scheme != "https" {
		return nil, fmt.Errorf("%s does not start with http:// or https://", request.URL.Redacted())
	}
	request.Header, request.Host = header, cmp.Or(header.Get("Host"), request.Host)
	return request, nil
}

func checkStatus(want, got int, body []byte) error {
	if got == want || want == 0 && got/100 == 2 {
		return nil
	}
	result := evidence.WrongResult
	if got >= http.StatusBadRequest {
		result = evidence.APIError
	}
	return &step.Failure{Result: result, Message: fmt.Sprintf("status %d, expected %d: %s", got, cmp.Or(want, http.StatusOK), body)}
}

func checkBody(expect campaign.HTTPExpect, body string, values step.Values) error {
	if want := fill(expect.Contains, values, nil, verbatim); !strings.Contains(body, want) {
		return step.Wrong("the answer does not contain %q: %s", want, body)
	}
	for _, path := range slices.Sorted(maps.Keys(expect.JSON)) {
		got, err := lookUp(body, path)
		if err != nil {
			return err
		}
		if want := fill(expect.JSON[path], values, nil, verbatim); !equal(got, want) {
			return step.Wrong("%s is %s, expected %s", path, got.Raw, want)
		}
	}
	return nil
}

func equal(got gjson.Result, want string) bool {
	if got.Type == gjson.String {
		return got.Str == want
	}
	wanted := gjson.Parse(want)
	sameNumber := got.Type == gjson.Number && wanted.Type == gjson.Number && got.Num == wanted.Num && got.Int() == wanted.Int()
	return gjson.Valid(want) && (sameNumber || got.Get("@ugly").Raw == wanted.Get("@ugly").Raw)
}

func save(paths map[string]string, body string, values step.Values) error {
	for _, name := range slices.Sorted(maps.Keys(paths)) {
		got, err := lookUp(body, paths[name])
		if err != nil {
			return err
		}
		if len(got.Raw) > maxSaved || strings.ContainsRune(got.Str, 0) {
			return step.Wrong("%s cannot be saved: it is over %d KiB or has a NUL byte", paths[name], maxSaved>>10)
		}
		values[name] = got.Raw
		if got.Type == gjson.String {
			values[name] = got.Str
		}
	}
	return nil
}

func lookUp(body, path string) (gjson.Result, error) {
	if !gjson.Valid(body) {
		return gjson.Result{}, step.Wrong("the answer is not JSON: %s", body)
	}
	got := gjson.Get(body, path)
	if !got.Exists() {
		return got, step.Wrong("the answer has no %s: %s", path, body)
	}
	return got, nil
}
