package cloud

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"regexp"
	"slices"
	"strings"

	"github.com/tidwall/gjson"

	"cimut/pkg/campaign"
	"cimut/pkg/remote"
)

// MarkPattern matches the name of a resource that any run of cimut made.
var MarkPattern = regexp.MustCompile(`^cimut-[0-9a-f]{12}-`)

// Kinds of resource that a workload can make, with the service that each needs.
var serviceOf = map[string]string{
	"server": Compute, "keypair": Compute, "image": Image, "network": Network, "security-group": Network, "volume": Volume,
}

// Choices holds what a workload's servers are made from.
type Choices struct {
	ImageID, FlavorID string
	// NetworkID is empty where Nova chooses.
	NetworkID       string
	VCPUs, MemoryMB int64
}

// Choose looks up a workload's image, flavor and network, each by name or id.
func (c *Client) Choose(ctx context.Context, w campaign.OpenStackWorkload) (Choices, error) {
	if !w.Makes("server") {
		return Choices{}, nil
	}
	image, imageErr := c.find(ctx, Image, "image", "images?name="+url.QueryEscape(w.Image), w.Image)
	if status := image.Get("status").Str; imageErr == nil && status != "active" {
		imageErr = settingsError{fmt.Errorf("workload.openstack.image: %s is %s, not active", w.Image, status)}
	}
	flavor, flavorErr := c.find(ctx, Compute, "flavor", "flavors/detail?is_public=None", w.Flavor)
	var network gjson.Result
	var networkErr error
	if w.Network != "" {
		network, networkErr = c.find(ctx, Network, "network", "networks?name="+url.QueryEscape(w.Network), w.Network)
	}
	return Choices{
		ImageID: image.Get("id").Str, FlavorID: flavor.Get("id").Str, NetworkID: network.Get("id").Str,
		VCPUs: flavor.Get("vcpus").Int(), MemoryMB: flavor.Get("ram").Int(),
	}, errors.Join(imageErr, flavorErr, networkErr)
}

func (c *Client) find(ctx context.Context, service, kind, listing, wanted string) (gjson.Result, error) {
	items, err := c.List(ctx, Request{Service: service, Path: listing}, kind+"s")
	if err != nil {
		return gjson.Result{}, fmt.Errorf("look up %s %s: %w", kind, wanted, err)
	}
	items = slices.DeleteFunc(items, func(item gjson.Result) bool { return item.Get("name").Str != wanted })
	if len(items) == 1 {
		return items[0], nil
	}
	if len(items) > 1 {
		return gjson.Result{}, settingsError{fmt.Errorf("workload.openstack.%s: %d are called %q; give an id, such as %s",
			kind, len(items), wanted, items[0].Get("id").Str)}
	}
	byID, err := c.Get(ctx, service, kind+"s/"+url.PathEscape(wanted))
	if HasStatus(err, http.StatusNotFound) {
		err = settingsError{fmt.Errorf("workload.openstack.%s: the cloud has no %[1]s with the name or id %q", kind, wanted)}
	}
	if wrapped := byID.Get(kind); wrapped.IsObject() {
		return wrapped, err
	}
	return byID.Result, err
}

// Check lists what keeps a workload from running on a target's cloud. It changes nothing.
// A target with neither a cloud nor an OpenStack workload has nothing to check.
func Check(ctx context.Context, t campaign.Target, via *remote.Client, w campaign.Workload) []error {
	if !t.UsesCloud(w) {
		return nil
	}
	ctx, cancel := context.WithTimeout(ctx, 2*loginTimeout)
	defer cancel()
	client, err := Connect(ctx, t, via)
	if err != nil {
		return []error{err}
	}
	defer client.Close()
	var problems []error
	if w.OpenStack != nil {
		problems = client.checkWorkload(ctx, *w.OpenStack)
	}
	if !t.Shared && client.Has(Compute) {
		problems = append(problems, client.checkAlone(ctx))
	}
	return slices.DeleteFunc(problems, func(err error) bool { return err == nil })
}

func (c *Client) checkWorkload(ctx context.Context, w campaign.OpenStackWorkload) []error {
	var problems []error
	for _, step := range w.Sequence() {
		if service := serviceOf[step.Makes]; service != "" && !c.Has(service) {
			problems = append(problems, fmt.Errorf("workload.openstack: %s needs a %s service, and the catalog has none", step.Name, service))
		}
	}
	_, err := c.Choose(ctx, w)
	if joined, ok := err.(interface{ Unwrap() []error }); ok {
		problems = append(problems, joined.Unwrap()...)
	}
	if w.Host != "" {
		problems = append(problems, c.checkHost(ctx, w.Host))
	}
	return problems
}

func (c *Client) checkHost(ctx context.Context, host string) error {
	services, err := c.Get(ctx, Compute, "os-services?binary=nova-compute")
	if err != nil {
		return fmt.Errorf("workload.openstack.host: pinning a server needs an admin: %w", err)
	}
	var hosts []string
	for _, name := range services.Get("services.#.host").Array() {
		hosts = append(hosts, name.Str)
	}
	if !slices.Contains(hosts, host) {
		return fmt.Errorf("workload.openstack.host: no compute host is called %q; there are %s", host, strings.Join(hosts, ", "))
	}
	return nil
}

// ErrShared means that a cloud shows other people's servers.
var ErrShared = errors.New("the cloud has servers that cimut did not make")

// CheckAlone makes only Check's search for other people's servers. An error that is not ErrShared says that it could not look.
func CheckAlone(ctx context.Context, t campaign.Target, via *remote.Client, w campaign.Workload) error {
	if t.Shared || !t.UsesCloud(w) {
		return nil
	}
	ctx, cancel := context.WithTimeout(ctx, loginTimeout)
	defer cancel()
	client, err := Connect(ctx, t, via)
	if err != nil {
		return err
	}
	defer client.Close()
	if !client.Has(Compute) {
		return nil
	}
	return client.checkAlone(ctx)
}

// checkAlone refuses a cloud that shows servers which cimut did not make.
func (c *Client) checkAlone(ctx context.Context) error {
	servers, err := c.List(ctx, Request{Service: Compute, Path: "servers?all_tenants=1"}, "servers")
	if HasStatus(err, http.StatusForbidden) {
		servers, err = c.List(ctx, Request{Service: Compute, Path: "servers"}, "servers")
	}
	if err != nil {
		return fmt.Errorf("list the cloud's servers: %w", err)
	}
	servers = slices.DeleteFunc(servers, func(server gjson.Result) bool { return MarkPattern.MatchString(server.Get("name").Str) })
	if len(servers) > 0 {
		return fmt.Errorf("%w (%d, such as %q), and a fault can damage them; "+
			"set shared: true on the target to accept that", ErrShared, len(servers), servers[0].Get("name").Str)
	}
	return nil
}
