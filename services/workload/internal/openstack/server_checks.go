package openstack

import (
	"context"
	"net/http"
	"net/url"
	"slices"

	"github.com/tidwall/gjson"

	"cimut/pkg/cloud"
	"cimut/services/workload/internal/step"
)

// powerStates holds the hypervisor's power states that go with each status. libvirt reports a suspended server as shut down.
var powerStates = map[string][]int64{"ACTIVE": {1}, "PAUSED": {3}, "SHUTOFF": {4}, "SUSPENDED": {4, 7}}

// serverIsRight judges the server as it was last shown, and asks again only if that is wrong.
func (p *pass) serverIsRight(shown gjson.Result) check {
	return func(ctx context.Context) (err error) {
		if p.judgeServer(shown) == nil {
			return nil
		}
		if shown, err = server.show(ctx, p.client, p.made[server.name]); err != nil {
			return err
		}
		return p.judgeServer(shown)
	}
}

func (p *pass) judgeServer(shown gjson.Result) error {
	fields := []field{
		{"flavor.id", p.server.FlavorID}, {"image.id", p.server.ImageID},
		{"tenant_id", p.client.ProjectID}, {"metadata.cimut", p.description()},
	}
	if p.settings.Host != "" && shown.Get(hostField).Exists() {
		fields = append(fields, field{hostField, p.settings.Host})
	}
	if p.settings.AvailabilityZone != "" {
		fields = append(fields, field{"OS-EXT-AZ:availability_zone", p.settings.AvailabilityZone})
	}
	status, power := shown.Get("status").Str, shown.Get("OS-EXT-STS:power_state").Int()
	switch {
	case !slices.Contains(powerStates[status], power):
		return step.Wrong("the server is %s, but its power state is %d", status, power)
	case shown.Get("OS-SRV-USG:launched_at").Str == "":
		return step.Wrong("the server has no launch time")
	case p.server.NetworkID != "" && len(addresses(shown)) == 0:
		return step.Wrong("the server has no address")
	}
	return expect("server", shown, fields...)
}

func addresses(shown gjson.Result) []gjson.Result {
	return shown.Get("addresses.@values.@flatten").Array()
}

func (p *pass) portsOf(ctx context.Context, id string) ([]gjson.Result, error) {
	return p.client.List(ctx, cloud.Request{Service: cloud.Network, Path: "ports?device_id=" + url.QueryEscape(id)}, "ports")
}

// portBound checks that Neutron agrees with Nova on the server's port.
func (p *pass) portBound(shown gjson.Result) check {
	return func(ctx context.Context) error {
		if p.server.NetworkID == "" || !p.client.Has(cloud.Network) {
			return nil
		}
		ports, err := p.portsOf(ctx, p.made[server.name])
		if err != nil {
			return err
		}
		if len(ports) != 1 {
			return step.Wrong("the server has %d ports, expected 1", len(ports))
		}
		got := ports[0]
		if binding := got.Get("binding:vif_type").Str; binding == "unbound" || binding == "binding_failed" {
			return step.Wrong("the server's port is not bound: its type is %s", binding)
		}
		fields := []field{{"network_id", p.server.NetworkID}}
		if host := shown.Get(hostField).Str; host != "" && got.Get("binding:host_id").Exists() {
			fields = append(fields, field{"binding:host_id", host})
		}
		for _, address := range addresses(shown) {
			ip := address.Get("addr").Str
			held := slices.ContainsFunc(got.Get("fixed_ips.#.ip_address").Array(), func(a gjson.Result) bool { return a.Str == ip })
			if address.Get("OS-EXT-IPS:type").Str == "fixed" && !held {
				return step.Wrong("the server shows the address %s, which its port does not have", ip)
			}
			fields = append(fields, field{"mac_address", address.Get("OS-EXT-IPS-MAC:mac_addr").Str})
		}
		return expect("port", got, fields...)
	}
}

func (p *pass) portReleased(id string) check {
	return func(ctx context.Context) error {
		if !p.client.Has(cloud.Network) {
			return nil
		}
		ports, err := p.portsOf(ctx, id)
		if len(ports) > 0 {
			return step.Wrong("the port %s still belongs to the deleted server", ports[0].Get("id").Str)
		}
		if err != nil || p.server.ownPort == "" {
			return err
		}
		return p.has(port, field{"device_id", ""})(ctx)
	}
}

// askPlacement returns an answer that does not exist where the user may not ask.
func askPlacement(ctx context.Context, client *cloud.Client, path string) (cloud.Answer, error) {
	if !client.Admin || !client.Has(cloud.Placement) {
		return cloud.Answer{}, nil
	}
	answer, err := client.Call(ctx, cloud.Request{Service: cloud.Placement, Path: path, Microversion: "1.9"})
	if cloud.HasStatus(err, http.StatusForbidden) {
		return cloud.Answer{}, nil
	}
	return answer, err
}

// allocated checks that Placement holds the flavor's resources for the server, once.
func (p *pass) allocated(ctx context.Context) error {
	answer, err := askPlacement(ctx, p.client, allocation.path(p.made[server.name]))
	if err != nil || !answer.Exists() {
		return err
	}
	var cpus, memory int64
	for _, held := range answer.Get("allocations.@values.#.resources").Array() {
		cpus += held.Get("VCPU").Int() + held.Get("PCPU").Int()
		memory += held.Get("MEMORY_MB").Int()
	}
	// A flavor may ask for a further CPU for the emulator, or for a whole machine in place of CPUs and memory.
	wholeMachine := cpus+memory == 0 && len(answer.Get("allocations").Map()) > 0
	if !wholeMachine && (cpus < p.server.VCPUs || cpus > p.server.VCPUs+1 || memory != p.server.MemoryMB) {
		return step.Wrong("Placement holds %d CPUs and %d MB for the server, expected %d and %d", cpus, memory, p.server.VCPUs, p.server.MemoryMB)
	}
	return nil
}

func (p *pass) allocationReleased(id string) check {
	return func(ctx context.Context) error {
		answer, err := askPlacement(ctx, p.client, allocation.path(id))
		if len(answer.Get("allocations").Map()) > 0 {
			return step.Wrong("Placement still holds resources for the deleted server")
		}
		return err
	}
}
