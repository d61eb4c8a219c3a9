package openstack

import (
	"context"
	"net/http"

	"github.com/tidwall/gjson"

	"cimut/pkg/cloud"
	"cimut/services/workload/internal/step"
)

// serverFacts is what the pass knows about its server.
type serverFacts struct {
	cloud.Choices
	// ours says that the server has shown the pass's name.
	ours bool
	// ownPort is the port that an earlier step made for it, if any.
	ownPort string
	// node is its hypervisor, which only an admin sees.
	node string
	// hypervisors holds their accounting as last seen, by node. It is nil where that is not checked.
	hypervisors map[string]gjson.Result
}

const (
	hostField = "OS-EXT-SRV-ATTR:host"
	nodeField = "OS-EXT-SRV-ATTR:hypervisor_hostname"
)

func (p *pass) createServer(ctx context.Context) error {
	choices, err := p.choose(ctx, p.client, false)
	if err != nil {
		return err
	}
	p.server = serverFacts{}
	if p.settings.Checked() && p.alone && p.client.Admin {
		// If this fails the hypervisor goes unchecked, and an API that is down fails the request below.
		_ = p.readHypervisors(ctx)
	}
	err = p.boot(ctx, choices)
	if cloud.HasStatus(err, http.StatusBadRequest) {
		// A rebuilt cloud has new ids for the same names.
		if fresh, lookupErr := p.choose(ctx, p.client, true); lookupErr == nil && fresh != choices {
			err = p.boot(ctx, fresh)
		}
	}
	if err != nil {
		return err
	}
	shown, err := p.await(ctx, server, "ACTIVE")
	if err != nil {
		return err
	}
	p.server.ours, p.server.node = shown.Get("name").Str == p.name, shown.Get(nodeField).Str
	if !p.server.ours {
		p.broken[server.name] = "create-server"
		return step.Wrong("the server %s is called %q, expected %q", p.made[server.name], shown.Get("name").Str, p.name)
	}
	return p.verify(ctx, p.serverIsRight(shown), p.portBound(shown), p.allocated, p.hypervisorCounts(+1))
}

// boot asks for a server. It uses the key pair, security group and port or network that earlier steps have made.
func (p *pass) boot(ctx context.Context, choices cloud.Choices) error {
	p.server.Choices = choices
	usable := func(k kind) bool { return p.made[k.name] != "" && p.broken[k.name] == "" }
	attributes := object{"imageRef": choices.ImageID, "flavorRef": choices.FlavorID, "metadata": object{"cimut": p.description()}}
	if usable(subnet) {
		p.server.NetworkID = p.made[network.name]
	}
	if usable(port) {
		p.server.ownPort = p.made[port.name]
		attributes["networks"] = []object{{"port": p.server.ownPort}}
	} else if p.server.NetworkID != "" {
		attributes["networks"] = []object{{"uuid": p.server.NetworkID}}
	}
	if usable(securityGroup) && !usable(port) {
		attributes["security_groups"] = []object{{"name": p.made[securityGroup.name]}}
	}
	if usable(keypair) {
		attributes["key_name"] = p.name
	}
	if zone := p.settings.AvailabilityZone; zone != "" {
		attributes["availability_zone"] = zone
	}
	var microversion string
	if p.settings.Host != "" {
		// Unlike zone:host, this still goes through the scheduler's filters.
		microversion, attributes["host"] = "2.74", p.settings.Host
		if attributes["networks"] == nil {
			attributes["networks"] = "auto"
		}
	}
	return p.create(ctx, server, microversion, attributes)
}

// changeServer is a step that asks for an action and waits for the status that it leads to.
func changeServer(name string, arguments object, status string) action {
	return func(p *pass, ctx context.Context) error {
		if _, err := p.act(ctx, server, name, arguments); err != nil {
			return err
		}
		var shown gjson.Result
		err := poll(ctx, func() (pending string, err error) {
			if shown, err = server.show(ctx, p.client, p.made[server.name]); err != nil {
				return "", err
			}
			// Nova sets the task before it answers, so without one the action is over, done or not.
			switch got := shown.Get("status").Str; {
			case isErrorStatus(got):
				return "", errorStatus(server, shown)
			case shown.Get(taskState).Str != "":
				return describe(server, shown), nil
			}
			return "", nil
		})
		if err != nil {
			return err
		}
		if shown.Get("status").Str != status {
			// The steps that follow expect this status, so it is required even without checks.
			return p.has(server, field{"status", status}).patiently(ctx)
		}
		return p.verify(ctx, p.serverIsRight(shown), p.portBound(shown), p.allocated)
	}
}

func (p *pass) rebuildServer(ctx context.Context) error {
	return changeServer("rebuild", object{"imageRef": p.server.ImageID}, "ACTIVE")(p, ctx)
}

func (p *pass) snapshotServer(ctx context.Context) error {
	before, err := server.show(ctx, p.client, p.made[server.name])
	if err != nil {
		return err
	}
	answer, err := p.act(ctx, server, "createImage", object{"name": p.name})
	if err != nil {
		return err
	}
	if err := p.adopt(ctx, snapshot, answer.Get("image_id").Str); err != nil {
		return err
	}
	if _, err := p.await(ctx, snapshot, "active"); err != nil {
		return err
	}
	if _, err := p.await(ctx, server, before.Get("status").Str); err != nil {
		return err
	}
	return p.verify(ctx, p.has(snapshot, field{"instance_uuid", p.made[server.name]}, field{"image_type", "snapshot"}))
}
