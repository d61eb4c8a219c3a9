package openstack

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/tidwall/gjson"

	"cimut/pkg/cloud"
	"cimut/pkg/evidence"
	"cimut/services/workload/internal/step"
)

const (
	// insistence is how long a deletion may be under way before it is asked for again.
	insistence = 5 * time.Second
	// deletionTime bounds the deletion of one resource.
	deletionTime = 30 * time.Second
)

// sweep is one search for leftovers. It keeps no list of what was made: a create that timed out may have succeeded.
type sweep struct {
	*Session
	client  *cloud.Client
	givenUp []evidence.Resource

	mutex   sync.Mutex
	residue []evidence.Resource
	// found holds the ids of what has the mark, by kind.
	found map[kind][]string
	// attached holds the project's ports that belong to a server, and allocated says that it has resources in Placement.
	attached  []gjson.Result
	allocated bool
}

// Sweep deletes what has the mark of this run and target, and the ports and allocations that outlived the
// newest depth of its servers. It returns all that it found, but for what was given up, whose deletion it asks for and does not await.
// The error says that it could not look everywhere.
func (s *Session) Sweep(ctx context.Context, depth int, givenUp []evidence.Resource) ([]evidence.Resource, error) {
	w := &sweep{Session: s, givenUp: givenUp, found: map[kind][]string{}}
	if err := check(func(ctx context.Context) (err error) {
		w.client, err = s.connect(ctx)
		return err
	}).patiently(ctx); err != nil {
		return nil, err
	}
	searched := slices.DeleteFunc(append(slices.Clone(kinds), allocation), func(k kind) bool {
		viaServer := (k == port || k == allocation) && s.settings.Makes(server.name) && w.client.Has(k.service)
		return !viaServer && !s.settings.Makes(k.name) || k == snapshot && s.settings.Makes(image.name)
	})
	errs := together(searched, func(k kind) error {
		return check(func(ctx context.Context) error { return w.search(ctx, k) }).patiently(ctx)
	})
	for _, k := range kinds {
		w.deleteAll(ctx, k, w.found[k])
		if k == server && (len(w.found[server])+len(w.attached) > 0 || w.allocated) {
			errs = append(errs, check(func(ctx context.Context) error { return w.deleteOrphans(ctx, depth) }).patiently(ctx))
		}
	}
	for _, k := range searched {
		errs = append(errs, check(func(ctx context.Context) error { return w.confirm(ctx, k) }).patiently(ctx))
	}
	slices.SortFunc(w.residue, func(a, b evidence.Resource) int { return cmp.Or(cmp.Compare(a.Kind, b.Kind), cmp.Compare(a.ID, b.ID)) })
	return w.residue, errors.Join(errs...)
}

func (w *sweep) search(ctx context.Context, k kind) error {
	project := url.QueryEscape(w.client.ProjectID)
	query, key := "", k.wrapper+"s"
	switch {
	case k == allocation:
		usage, err := askPlacement(ctx, w.client, "usages?project_id="+project)
		w.allocated = len(usage.Get("usages").Map()) > 0
		return err
	case k == server:
		query = "?name=" + url.QueryEscape("^"+w.mark)
	case k.service == cloud.Image:
		query, key = "?owner="+project, "images"
	case k.service == cloud.Network:
		query = "?fields=id&fields=name&fields=device_id&project_id=" + project
	}
	listed, err := w.client.List(ctx, cloud.Request{Service: k.service, Path: k.collection + query}, key)
	if k == port && cloud.HasStatus(err, http.StatusInternalServerError) {
		// A Neutron that has just started cannot list ports until another query has set up its models. The caller tries again.
		_, _ = w.client.Get(ctx, cloud.Network, "networks?fields=id&project_id="+project)
	}
	if err != nil {
		return fmt.Errorf("look for leftovers: %w", err)
	}
	w.mutex.Lock()
	defer w.mutex.Unlock()
	w.found[k] = w.marked(k, listed)
	if k == port {
		w.attached = slices.DeleteFunc(listed, func(listed gjson.Result) bool { return listed.Get("device_id").Str == "" })
	}
	return nil
}

// confirm looks again for what seemed deleted. A fault can leave a server that Nova lists for good, and yet cannot find by its id.
func (w *sweep) confirm(ctx context.Context, k kind) error {
	if k == allocation || !slices.ContainsFunc(w.residue, func(r evidence.Resource) bool { return r.Kind == k.name && r.Swept }) {
		return nil
	}
	if err := w.search(ctx, k); err != nil {
		return err
	}
	for i, resource := range w.residue {
		if resource.Kind == k.name && slices.Contains(w.found[k], resource.ID) {
			w.residue[i].Swept = false
		}
	}
	return nil
}

// marked matches the mark itself, since a faulted service may ignore a filter.
func (w *sweep) marked(k kind, listed []gjson.Result) []string {
	var ids []string
	for _, resource := range listed {
		if k == keypair {
			resource = resource.Get(k.wrapper)
		}
		if strings.HasPrefix(resource.Get("name").Str, w.mark) && k.id(resource) != "" {
			ids = append(ids, k.id(resource))
		}
	}
	return ids
}

// deleteOrphans deletes what Nova made for our servers and did not take away with them.
// Those have no mark, but they name their server, and Nova still lists a deleted server under its marked name.
func (w *sweep) deleteOrphans(ctx context.Context, depth int) error {
	history, err := w.client.Get(ctx, cloud.Compute,
		fmt.Sprintf("servers?changes-since=2000-01-01T00:00:00Z&limit=%d&name=%s", depth, url.QueryEscape("^"+w.mark)))
	if err != nil {
		return fmt.Errorf("list the deleted servers: %w", err)
	}
	deleted := slices.DeleteFunc(append(w.marked(server, history.Get("servers").Array()), w.found[server]...), func(id string) bool {
		unswept := evidence.Resource{Kind: server.name, ID: id}
		return slices.Contains(w.givenUp, unswept) || slices.Contains(w.residue, unswept)
	})
	deleted = slices.Compact(slices.Sorted(slices.Values(deleted)))
	if len(w.found[server]) > 0 && w.client.Has(cloud.Network) {
		// Deleting the servers has taken most of their ports.
		if err := w.search(ctx, port); err != nil {
			return err
		}
	}
	var ports []string
	for _, listed := range w.attached {
		if id := listed.Get("id").Str; slices.Contains(deleted, listed.Get("device_id").Str) && !slices.Contains(w.found[port], id) {
			ports = append(ports, id)
		}
	}
	w.found[port] = append(w.found[port], ports...)
	if !w.allocated && len(w.found[server]) == 0 {
		return nil
	}
	return errors.Join(together(deleted, func(id string) error {
		held, err := askPlacement(ctx, w.client, allocation.path(id))
		if len(held.Get("allocations").Map()) > 0 {
			w.deleteAll(ctx, allocation, []string{id})
		}
		return err
	})...)
}

func (w *sweep) deleteAll(ctx context.Context, k kind, ids []string) {
	together(ids, func(id string) error {
		resource := evidence.Resource{Kind: k.name, ID: id}
		if slices.Contains(w.givenUp, resource) {
			_, err := k.delete(ctx, w.client, id)
			return err
		}
		resource.Swept = w.deleteOne(ctx, k, id) == nil
		w.mutex.Lock()
		defer w.mutex.Unlock()
		w.residue = append(w.residue, resource)
		return nil
	})
}

// deleteOne rides out errors: a conflict passes once what used the resource has gone.
func (w *sweep) deleteOne(ctx context.Context, k kind, id string) error {
	ctx, cancel := context.WithTimeout(ctx, deletionTime)
	defer cancel()
	began := time.Now()
	var accepted time.Time
	return poll(ctx, func() (pending string, err error) {
		if time.Since(accepted) > insistence {
			if time.Since(began) > insistence {
				w.unstick(ctx, k, id)
			}
			if _, err = k.delete(ctx, w.client, id); err == nil {
				accepted = time.Now()
			}
		}
		if err == nil && k != allocation {
			var shown gjson.Result
			shown, err = k.show(ctx, w.client, id)
			pending = describe(k, shown)
		}
		switch {
		case notFound(err):
			return "", nil
		case err != nil && !step.IsTrouble(err):
			return err.Error(), nil
		}
		return pending, err
	})
}

// unstick clears the state in which a lost message has left a resource. Resetting needs an admin, so it may be refused.
func (w *sweep) unstick(ctx context.Context, k kind, id string) {
	switch k {
	case server:
		_, _ = k.act(ctx, w.client, id, "os-resetState", object{"state": "error"})
		_, _ = k.act(ctx, w.client, id, "forceDelete", nil)
	case volume:
		_, _ = k.act(ctx, w.client, id, "os-reset_status", object{"status": "error"})
	}
}
