package openstack

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"strings"
	"time"

	"github.com/tidwall/gjson"
	"golang.org/x/sync/errgroup"

	"cimut/pkg/pause"
	"cimut/services/workload/internal/step"
)

const (
	// The pause between two polls grows with the wait and with the API's own slowness, since each poll costs the cloud CPU.
	shortestPause = 100 * time.Millisecond
	longestPause  = time.Second
	// A check fails only if it has failed checkTries times and for checkGrace, since accounting may lag.
	checkGrace = 1500 * time.Millisecond
	checkTries = 3
)

// poll calls look until it is done or fails. When ctx ends first, the error holds what look last saw.
func poll(ctx context.Context, look func() (pending string, err error)) error {
	began := time.Now()
	var seen string
	for {
		asked := time.Now()
		pending, err := look()
		if err != nil && (ctx.Err() == nil || seen == "") || err == nil && pending == "" {
			return err
		}
		seen = cmp.Or(pending, seen)
		if !pause.For(ctx, min(longestPause, max(shortestPause, time.Since(began)/20, time.Since(asked)))) {
			return errors.New(seen)
		}
	}
}

// await waits until a resource has a status and no task. An error status ends the wait at once.
func (p *pass) await(ctx context.Context, k kind, want string) (resource gjson.Result, err error) {
	err = poll(ctx, func() (string, error) {
		if resource, err = k.show(ctx, p.client, p.made[k.name]); err != nil {
			return "", err
		}
		status, task := resource.Get("status").Str, resource.Get(taskState).Str
		switch {
		case isErrorStatus(status):
			return "", errorStatus(k, resource)
		case status == want && task == "":
			return "", nil
		}
		return describe(k, resource), nil
	})
	return resource, err
}

// awaitGone waits until a resource is no longer found.
func (p *pass) awaitGone(ctx context.Context, k kind, id string) error {
	return poll(ctx, func() (string, error) {
		resource, err := k.show(ctx, p.client, id)
		switch status := resource.Get("status").Str; {
		case notFound(err):
			return "", nil
		case err != nil:
			return "", err
		case status == "SOFT_DELETED":
			// A cloud that defers deletion would keep the server's resources for hours.
			if _, err := k.act(ctx, p.client, id, "forceDelete", nil); err != nil && !notFound(err) {
				return "", err
			}
		case status == "error_deleting", status == "ERROR" && resource.Get(taskState).Str == "" && p.broken[k.name] == "":
			return "", errorStatus(k, resource)
		}
		return describe(k, resource), nil
	})
}

const taskState = "OS-EXT-STS:task_state"

func isErrorStatus(status string) bool {
	return strings.HasPrefix(strings.ToLower(status), "error") || status == "killed"
}

func errorStatus(k kind, resource gjson.Result) error {
	return fmt.Errorf("the %s went to %s: %s", k.name, resource.Get("status").Str,
		cmp.Or(resource.Get("fault.message").Str, "no reason given"))
}

func describe(k kind, resource gjson.Result) string {
	text := fmt.Sprintf("the %s is still %s", k.name, cmp.Or(resource.Get("status").Str, "there"))
	if task := resource.Get(taskState).Str; task != "" {
		text += " (" + task + ")"
	}
	return text
}

// A check returns a wrong result, or the error of a request that it made.
type check func(context.Context) error

// verify runs checks side by side, unless the campaign has turned them off, and returns the first one's failure.
func (p *pass) verify(ctx context.Context, checks ...check) error {
	if !p.settings.Checked() {
		return nil
	}
	return cmp.Or(together(checks, func(c check) error { return c.patiently(ctx) })...)
}

func (c check) patiently(ctx context.Context) error {
	began := time.Now()
	err := c(ctx)
	for tries := 1; err != nil && !step.IsTrouble(err) && (tries < checkTries || time.Since(began) < checkGrace); tries++ {
		if !pause.For(ctx, checkGrace/5) {
			break
		}
		if latest := c(ctx); latest == nil || ctx.Err() == nil {
			err = latest
		}
	}
	return err
}

// together does the same for all items at once, and returns the errors in their order.
func together[T any](items []T, do func(T) error) []error {
	errs := make([]error, len(items))
	var group errgroup.Group
	group.SetLimit(8)
	for i, item := range items {
		group.Go(func() error {
			errs[i] = do(item)
			return nil
		})
	}
	_ = group.Wait()
	return errs
}

// field is a value that a resource must have, by its gjson path.
type field struct {
	path string
	want any
}

func expect(what string, resource gjson.Result, fields ...field) error {
	for _, f := range fields {
		if got := resource.Get(f.path).String(); got != fmt.Sprint(f.want) {
			return step.Wrong("the %s's %s is %q, expected %q", what, f.path, got, fmt.Sprint(f.want))
		}
	}
	return nil
}

// has checks fields of the pass's resource of a kind.
func (p *pass) has(k kind, fields ...field) check {
	return func(ctx context.Context) error {
		resource, err := k.show(ctx, p.client, p.made[k.name])
		if notFound(err) {
			return step.Wrong("the %s %s does not exist", k.name, p.made[k.name])
		}
		return cmp.Or(err, expect(k.name, resource, fields...))
	}
}
