package openstack

import (
	"context"
	"net/http"
	"net/url"

	"github.com/tidwall/gjson"

	"cimut/pkg/cloud"
)

// kind says where an API keeps one kind of resource.
type kind struct {
	name, service, collection string
	// wrapper is the key around a single resource, if the API has one.
	wrapper string
}

var (
	server        = kind{"server", cloud.Compute, "servers", "server"}
	keypair       = kind{"keypair", cloud.Compute, "os-keypairs", "keypair"}
	image         = kind{"image", cloud.Image, "images", ""}
	snapshot      = kind{"snapshot", cloud.Image, "images", ""}
	volume        = kind{"volume", cloud.Volume, "volumes", "volume"}
	port          = kind{"port", cloud.Network, "ports", "port"}
	securityGroup = kind{"security-group", cloud.Network, "security-groups", "security_group"}
	subnet        = kind{"subnet", cloud.Network, "subnets", "subnet"}
	network       = kind{"network", cloud.Network, "networks", "network"}
	// An allocation has the id of its server.
	allocation = kind{"allocation", cloud.Placement, "allocations", ""}
)

// kinds lists what steps make, each before those that it uses.
var kinds = []kind{server, keypair, snapshot, image, volume, port, securityGroup, subnet, network}

func (k kind) path(id string) string { return k.collection + "/" + url.PathEscape(id) }

func (k kind) unwrap(answer cloud.Answer) gjson.Result {
	if k.wrapper == "" {
		return answer.Result
	}
	return answer.Get(k.wrapper)
}

func (k kind) id(resource gjson.Result) string {
	if k == keypair {
		return resource.Get("name").Str
	}
	return resource.Get("id").Str
}

func (k kind) show(ctx context.Context, client *cloud.Client, id string) (gjson.Result, error) {
	answer, err := client.Get(ctx, k.service, k.path(id))
	return k.unwrap(answer), err
}

func (k kind) delete(ctx context.Context, client *cloud.Client, id string) (cloud.Answer, error) {
	return client.Call(ctx, cloud.Request{Service: k.service, Method: http.MethodDelete, Path: k.path(id)})
}

// object is a JSON object in a request.
type object = map[string]any

func (k kind) act(ctx context.Context, client *cloud.Client, id, action string, arguments object) (cloud.Answer, error) {
	request := cloud.Request{Service: k.service, Method: http.MethodPost, Path: k.path(id) + "/action", Body: object{action: arguments}}
	if action == "createImage" {
		request.Microversion = "2.45" // The first to put the image's id in the body.
	}
	return client.Call(ctx, request)
}

func notFound(err error) bool { return cloud.HasStatus(err, http.StatusNotFound) }
