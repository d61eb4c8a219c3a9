package openstack

import (
	"context"
	"net/http"
	"net/url"

	"github.com/tidwall/gjson"

	"cimut/pkg/cloud"
	"cimut/services/workload/internal/step"
)

// readHypervisors notes the hypervisors' accounting, unless the user may not see it.
func (p *pass) readHypervisors(ctx context.Context) error {
	// 2.53 gives each hypervisor the id that it has in Placement.
	listed, err := p.client.List(ctx, cloud.Request{Service: cloud.Compute, Path: "os-hypervisors/detail", Microversion: "2.53"}, "hypervisors")
	if cloud.HasStatus(err, http.StatusForbidden) || cloud.HasStatus(err, http.StatusNotAcceptable) {
		return nil
	}
	if err != nil {
		return err
	}
	p.server.hypervisors = map[string]gjson.Result{}
	for _, hypervisor := range listed {
		p.server.hypervisors[hypervisor.Get("hypervisor_hostname").Str] = hypervisor
	}
	return nil
}

// hypervisorCounts checks that the server's hypervisor counts one server more (+1) or less (-1) than it did.
//
// An earlier fault may have left its figures wrong, and Nova's periodic audit may put them right at any moment.
// So each figure passes if it has moved by the server's size, or if it now equals a count made from scratch.
func (p *pass) hypervisorCounts(sign int64) check {
	before, known := p.server.hypervisors[p.server.node]
	return func(ctx context.Context) error {
		if !known || before.Get("hypervisor_type").Str != "QEMU" {
			return nil // Other drivers count in their own ways.
		}
		if err := p.readHypervisors(ctx); err != nil {
			return err
		}
		after := p.server.hypervisors[p.server.node]
		var recount map[string]int64
		for _, figure := range []struct {
			name string
			size int64
		}{{"running_vms", 1}, {"vcpus_used", p.server.VCPUs}, {"memory_mb_used", p.server.MemoryMB}} {
			got, want := after.Get(figure.name).Int(), before.Get(figure.name).Int()+sign*figure.size
			if got == want {
				continue
			}
			if recount == nil {
				var err error
				if recount, err = p.recount(ctx, after); recount == nil {
					return err
				}
			}
			if got != recount[figure.name] {
				return step.Wrong("the hypervisor's %s is %d, expected %d", figure.name, got, recount[figure.name])
			}
		}
		return nil
	}
}

// recount returns what a hypervisor's figures should be, or nil if that cannot be known.
func (p *pass) recount(ctx context.Context, hypervisor gjson.Result) (map[string]int64, error) {
	provider, err := askPlacement(ctx, p.client, "resource_providers/"+url.PathEscape(hypervisor.Get("id").Str)+"/inventories")
	if err != nil || !provider.Exists() {
		return nil, err
	}
	servers, err := p.client.List(ctx, cloud.Request{
		Service: cloud.Compute, Path: "servers/detail?all_tenants=1&node=" + url.QueryEscape(p.server.node), Microversion: "2.47",
	}, "servers")
	if err != nil {
		return nil, err
	}
	figures := map[string]int64{
		"vcpus_used":     provider.Get("inventories.VCPU.reserved").Int(),
		"memory_mb_used": provider.Get("inventories.MEMORY_MB.reserved").Int(),
	}
	for _, listed := range servers {
		if listed.Get(nodeField).Str == p.server.node {
			figures["running_vms"]++
			figures["vcpus_used"] += listed.Get("flavor.vcpus").Int()
			figures["memory_mb_used"] += listed.Get("flavor.ram").Int()
		}
	}
	return figures, nil
}
