package signs

import (
	"cmp"
	"context"
	"fmt"
	"net/http"
	"net/url"
	"regexp"
	"slices"
	"strconv"
	"sync"

	"cimut/pkg/campaign"
	"cimut/pkg/cloud"
	"cimut/pkg/plan"
)

// worker is a program of OpenStack that takes its work from the message queue.
type worker struct {
	pattern string
	// links is how many connections to the queue it has once it listens for work. One that makes calls while
	// it starts has a connection to send on and one for replies before that.
	links int
	// api lists its heartbeats, if it sends any.
	api string
	// scheduled says that it gets no work while its heartbeat is overdue.
	scheduled bool
	// records is the API whose heartbeats it stores. Those sent while it restarts are lost.
	records string
}

var workers = []worker{
	{pattern: "nova-compute", links: 3, api: cloud.Compute, scheduled: true},
	{pattern: "nova-conductor", links: 1, api: cloud.Compute, records: cloud.Compute},
	{pattern: "nova-scheduler", links: 1, api: cloud.Compute},
	{pattern: "neutron-*-agent", links: 3, api: cloud.Network, scheduled: true},
	{pattern: "neutron-*server", links: 1, records: cloud.Network},
	{pattern: "cinder-volume", links: 2, api: cloud.Volume, scheduled: true},
	{pattern: "cinder-backup", links: 1, api: cloud.Volume, scheduled: true},
	{pattern: "cinder-scheduler", links: 2, api: cloud.Volume},
}

func workerIndex(program string) int {
	return slices.IndexFunc(workers, func(w worker) bool { return campaign.MatchesService(w.pattern, program) })
}

// IsWorker reports whether a service is one of OpenStack's that take their work from the message queue.
func IsWorker(service plan.Service) bool { return workerIndex(service.Program) >= 0 }

// apiUnits finds the service behind an endpoint where no port tells, as with uWSGI on a Unix socket behind Apache.
var apiUnits = map[string]*regexp.Regexp{
	cloud.Compute:   regexp.MustCompile(`(@n|nova)[-_]api(-container)?$`),
	cloud.Network:   regexp.MustCompile(`(@q-svc|neutron[-_](api|server))(-container)?$`),
	cloud.Volume:    regexp.MustCompile(`(@c|cinder)[-_]api(-container)?$`),
	cloud.Image:     regexp.MustCompile(`(@g|glance)[-_]api(-container)?$`),
	cloud.Placement: regexp.MustCompile(`placement([-_]api)?(-container)?$`),
	cloud.Identity:  regexp.MustCompile(`keystone(-container)?$`),
}

// openStack is one reading of a cloud's signs. Without a client it knows only the connections to the queue.
type openStack struct {
	client *cloud.Client
	// loginErr is a failure that may pass.
	loginErr error
	// heartbeats lists an API's heartbeats, with one request however many services ask.
	heartbeats map[string]func() ([]heartbeat, error)
}

func newOpenStack(ctx context.Context, client *cloud.Client, loginErr error) *openStack {
	stack := &openStack{client: client, loginErr: loginErr, heartbeats: map[string]func() ([]heartbeat, error){}}
	for api := range heartbeatAPIs {
		if client != nil && client.Admin && client.Has(api) {
			stack.heartbeats[api] = sync.OnceValues(func() ([]heartbeat, error) { return listHeartbeats(ctx, client, api) })
		}
	}
	return stack
}

func (o *openStack) read(ctx context.Context, subject Subject) Finding {
	if subject.Fresh && o.loginErr != nil {
		return Finding{Missing: o.loginErr.Error(), Failing: cloud.HasStatus(o.loginErr, http.StatusInternalServerError)}
	}
	if subject.Fresh && o.client != nil {
		for _, root := range rootsOf(subject.Service, o.client.Endpoints()) {
			if finding := get(ctx, o.client.Provider.HTTPClient, root, http.StatusInternalServerError); finding.Missing != "" {
				return finding
			}
		}
	}
	index := workerIndex(subject.Service.Program)
	if index < 0 || (!subject.Fresh && !subject.Thorough) {
		return Finding{}
	}
	if finding := o.readWorker(subject, workers[index]); finding.Missing != "" || !subject.Fresh {
		return finding
	}
	return o.readSenders(subject, workers[index].records)
}

// readSenders waits for the workers, watched or not, whose heartbeats the subject's restarts have cost.
func (o *openStack) readSenders(subject Subject, api string) Finding {
	list, lifetime := o.heartbeats[api], heartbeatAPIs[api].lifetime
	// One that has been silent for a whole lifetime since the restart is so for another reason.
	if list == nil || subject.Snapshot.Clock.Sub(subject.Since) > lifetime {
		return Finding{}
	}
	all, _ := list() // an API that fails is its own service's sign
	for _, beat := range all {
		if index := workerIndex(beat.program); index >= 0 && workers[index].scheduled && beat.lapsed(subject.Snapshot.Clock, lifetime) {
			return Finding{Missing: fmt.Sprintf("it has yet to hear from %s on %s", beat.program, beat.host), Bounded: true}
		}
	}
	return Finding{}
}

// readWorker takes connections to the queue as proof that new processes listen, and a new heartbeat only
// in their place, since the first one comes seconds later.
func (o *openStack) readWorker(subject Subject, w worker) Finding {
	var unlinked Finding
	wanted := min(w.links, subject.Service.Links)
	if subject.Fresh && subject.Activity.Links < wanted {
		unlinked.Missing = fmt.Sprintf("it has %d of its %d connections to the message queue", subject.Activity.Links, wanted)
	}
	proven := !subject.Fresh || (wanted > 0 && unlinked.Missing == "")
	list := o.heartbeats[w.api]
	if list == nil || (proven && !w.scheduled) {
		return unlinked
	}
	all, err := list()
	if cloud.HasStatus(err, http.StatusForbidden) || cloud.HasStatus(err, http.StatusNotFound) {
		return unlinked
	}
	if err != nil {
		return Finding{Missing: cmp.Or(unlinked.Missing, "its heartbeat cannot be read: "+err.Error()), Failing: cloud.HasStatus(err, http.StatusInternalServerError)}
	}
	own := heartbeatsOf(all, subject)
	if len(own) == 0 {
		return unlinked
	}
	if missing := overdue(own, subject, !proven, heartbeatAPIs[w.api].lifetime); missing != "" {
		return Finding{Missing: cmp.Or(unlinked.Missing, missing)}
	}
	return Finding{}
}

var versionedPath = regexp.MustCompile(`/v\d[\d.]*(/.*)?$`)

// rootsOf returns the catalog's endpoints that a service serves, cut back to the root that needs no token.
func rootsOf(service plan.Service, endpoints []cloud.Endpoint) []string {
	var roots []string
	ports := portsOf(service)
	for _, endpoint := range endpoints {
		address, err := url.Parse(endpoint.URL)
		if err != nil {
			continue
		}
		port, _ := strconv.ParseUint(cmp.Or(address.Port(), map[string]string{"http": "80", "https": "443"}[address.Scheme]), 10, 16)
		unit := apiUnits[endpoint.Type]
		if slices.Contains(ports, uint16(port)) || (unit != nil && unit.MatchString(service.Name)) {
			address.Path = versionedPath.ReplaceAllString(address.Path, "/")
			roots = append(roots, address.String())
		}
	}
	slices.Sort(roots)
	return slices.Compact(roots)
}
