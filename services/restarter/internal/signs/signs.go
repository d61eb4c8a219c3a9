// Package signs asks whether an active service can do its work: ports, the campaign's checks, and a cloud's own signs.
package signs

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"net/http"
	"net/netip"
	"slices"
	"sync"
	"time"

	"cimut/pkg/campaign"
	"cimut/pkg/cloud"
	"cimut/pkg/manager"
	"cimut/pkg/plan"
	"cimut/pkg/remote"
	"cimut/pkg/target"
)

// askLimit bounds one reading. A question that times out is asked again.
const askLimit = 10 * time.Second

// Subject is a service as it was when healthy, and as it is now.
type Subject struct {
	Service  plan.Service
	Activity manager.Activity
	Snapshot manager.Snapshot
	// Fresh says that its processes are new, and Since is its host's time when they were first seen.
	Fresh bool
	Since time.Time
	// Thorough asks for its heartbeat even if it was not restarted: a fault elsewhere may have silenced it.
	Thorough bool
}

func (s Subject) listens(port uint16) bool { return s.Snapshot.Listens(s.Activity, port) }

// Finding is what a service lacks. The zero value means ready.
type Finding struct {
	Missing string
	// Failing says that it answered with an error, which waiting seldom mends.
	Failing bool
	// Bounded says that the wait has an end of its own, so idling through it is no stall.
	Bounded bool
}

// Reader reads the signs of one target during one restart.
type Reader struct {
	plan   *plan.Plan
	target string
	hosts  []*target.Host
	logins *Logins
	log    *slog.Logger
	// cloudless is set for a target without a cloud, or with one that we cannot log in to however long we wait.
	cloudless bool
}

// NewReader makes no connection.
func NewReader(p *plan.Plan, name string, hosts []*target.Host, logins *Logins, log *slog.Logger) *Reader {
	cloudless := !p.Target(name).UsesCloud(p.Campaign.Workload)
	return &Reader{plan: p, target: name, hosts: hosts, logins: logins, log: log, cloudless: cloudless}
}

// LogIn logs in to the target's cloud ahead of need. A failure shows when the signs are read.
func (r *Reader) LogIn(ctx context.Context) {
	ctx, cancel := context.WithTimeout(ctx, askLimit)
	defer cancel()
	r.openStack(ctx)
}

func (r *Reader) openStack(ctx context.Context) *openStack {
	if r.cloudless {
		return &openStack{}
	}
	client, err := r.logins.get(ctx, r.plan, r.target, r.hosts[0].Remote)
	if errors.Is(err, cloud.ErrSettings) || errors.Is(err, cloud.ErrRefused) {
		r.log.Warn("judging readiness without the cloud's APIs", "target", r.target, "error", err)
		r.cloudless, err = true, nil
	}
	return newOpenStack(ctx, client, err)
}

// Read returns a finding for each subject.
func (r *Reader) Read(ctx context.Context, subjects []Subject) []Finding {
	ctx, cancel := context.WithTimeout(ctx, askLimit)
	defer cancel()
	stack := sync.OnceValue(func() *openStack { return r.openStack(ctx) })
	findings := make([]Finding, len(subjects))
	var group sync.WaitGroup
	for i, subject := range subjects {
		group.Go(func() {
			if check, given := r.plan.Campaign.Services.ReadyCheck(subject.Service.Name); given {
				findings[i] = r.check(ctx, subject, check)
			} else if findings[i] = ports(subject); findings[i].Missing == "" {
				findings[i] = stack().read(ctx, subject)
			}
		})
	}
	group.Wait()
	return findings
}

// ports wants back the ports that a service had while healthy. A new port stands in for a missing one,
// since some services draw theirs at random.
func ports(subject Subject) Finding {
	healthy := portsOf(subject.Service)
	missing := slices.DeleteFunc(slices.Clone(healthy), subject.listens)
	others := slices.DeleteFunc(slices.Clone(subject.Activity.Ports), func(a netip.AddrPort) bool { return slices.Contains(healthy, a.Port()) })
	if len(missing) <= len(others) {
		return Finding{}
	}
	return closedPort(int(missing[0]))
}

func closedPort(port int) Finding {
	return Finding{Missing: fmt.Sprintf("nothing listens on port %d", port)}
}

func portsOf(service plan.Service) []uint16 {
	var numbers []uint16
	for _, text := range service.Ports {
		if address, err := netip.ParseAddrPort(text); err == nil && !slices.Contains(numbers, address.Port()) {
			numbers = append(numbers, address.Port())
		}
	}
	return numbers
}

// check makes the campaign's own check, from the service's host.
func (r *Reader) check(ctx context.Context, subject Subject, check campaign.ReadyCheck) Finding {
	host := r.hosts[slices.IndexFunc(r.hosts, func(h *target.Host) bool { return h.Name == subject.Service.Host })]
	switch {
	case check.URL != "":
		client := &http.Client{Transport: &http.Transport{DialContext: host.Remote.DialContext, DisableKeepAlives: true}}
		return get(ctx, *client, check.URL, http.StatusBadRequest)
	case check.Command != "":
		_, err := host.Remote.Output(ctx, remote.Command{Script: manager.ForService(check.Command, subject.Service.Name), Root: true})
		if err != nil {
			return Finding{Missing: "its ready command failed: " + err.Error()}
		}
	case !subject.listens(uint16(check.Port)):
		return closedPort(check.Port)
	}
	return Finding{}
}

// get wants a status below bad. Only 500 is Failing: the other errors are how proxies and services say "not yet".
func get(ctx context.Context, client http.Client, url string, bad int) Finding {
	request, err := http.NewRequestWithContext(ctx, http.MethodGet, url, nil)
	if err != nil {
		return Finding{Missing: err.Error(), Failing: true}
	}
	client.CheckRedirect = func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse }
	response, err := client.Do(request)
	if err != nil {
		return Finding{Missing: err.Error()}
	}
	defer response.Body.Close()
	if response.StatusCode < bad {
		return Finding{}
	}
	return Finding{Missing: fmt.Sprintf("%s answers %d", url, response.StatusCode), Failing: response.StatusCode == http.StatusInternalServerError}
}
