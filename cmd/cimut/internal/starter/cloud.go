package starter

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/tidwall/gjson"

	"cimut/pkg/campaign"
	"cimut/pkg/cloud"
	"cimut/pkg/remote"
)

const (
	cloudTimeout = 2 * time.Minute
	// leastMemoryMB keeps away from flavors that are too small to boot anything.
	leastMemoryMB = 128
)

// useCloud picks the smallest image, the smallest flavor that holds it, and a network.
func (d *Draft) useCloud(ctx context.Context, via *remote.Client) error {
	ctx, cancel := context.WithTimeout(ctx, cloudTimeout)
	defer cancel()
	client, err := cloud.Connect(ctx, d.Targets[0], via)
	if err != nil && !errors.Is(err, cloud.ErrSettings) {
		var tunnelErr error
		d.Targets[0].ViaSSH = true
		if client, tunnelErr = cloud.Connect(ctx, d.Targets[0], via); tunnelErr == nil {
			err = nil
		}
	}
	if err != nil {
		return err
	}
	defer client.Close()
	images, imagesErr := client.List(ctx, cloud.Request{Service: cloud.Image, Path: "images?status=active"}, "images")
	flavors, flavorsErr := client.List(ctx, cloud.Request{Service: cloud.Compute, Path: "flavors/detail"}, "flavors")
	networks, networksErr := client.List(ctx, cloud.Request{Service: cloud.Network, Path: "networks?status=ACTIVE"}, "networks")
	if err := errors.Join(imagesErr, flavorsErr, networksErr); err != nil {
		return fmt.Errorf("look at the cloud: %w", err)
	}
	if d.Workload.OpenStack, err = pick(images, flavors, networks, client.ProjectID); err != nil {
		return err
	}
	for _, problem := range cloud.Check(ctx, d.Targets[0], via, d.Workload) {
		d.note("%v", problem)
	}
	return nil
}

func pick(images, flavors, networks []gjson.Result, project string) (*campaign.OpenStackWorkload, error) {
	image, found := least(images, "size", func(image gjson.Result) bool {
		return !slices.Contains([]string{"aki", "ari"}, image.Get("disk_format").Str)
	})
	if !found {
		return nil, errors.New("the cloud has no active image to boot")
	}
	flavor, found := least(flavors, "ram", func(flavor gjson.Result) bool {
		diskGB := flavor.Get("disk").Int()
		return flavor.Get("ram").Int() >= max(leastMemoryMB, image.Get("min_ram").Int()) && diskGB >= max(1, image.Get("min_disk").Int()) &&
			diskGB<<30 >= max(image.Get("size").Int(), image.Get("virtual_size").Int())
	})
	if !found {
		return nil, fmt.Errorf("no flavor has the memory and the disk for the image %s", image.Get("name").Str)
	}
	network, _ := least(networks, "router:external", func(network gjson.Result) bool {
		return network.Get("subnets.#").Int() > 0 && (network.Get("shared").Bool() || network.Get("project_id").Str == project)
	})
	return &campaign.OpenStackWorkload{
		Scenario: "create-delete-server",
		Image:    nameOrID(image, images), Flavor: nameOrID(flavor, flavors), Network: nameOrID(network, networks),
	}, nil
}

// least returns the usable item with the lowest value of a field; false is lower than true.
func least(items []gjson.Result, field string, usable func(gjson.Result) bool) (gjson.Result, bool) {
	items = slices.DeleteFunc(slices.Clone(items), func(item gjson.Result) bool {
		// What a campaign made will be swept away.
		return !usable(item) || cloud.MarkPattern.MatchString(item.Get("name").Str)
	})
	if len(items) == 0 {
		return gjson.Result{}, false
	}
	return slices.MinFunc(items, func(a, b gjson.Result) int { return cmp.Compare(a.Get(field).Int(), b.Get(field).Int()) }), true
}

func nameOrID(item gjson.Result, all []gjson.Result) string {
	name, id := item.Get("name").Str, item.Get("id").Str
	if name == "" || slices.ContainsFunc(all, func(other gjson.Result) bool { return other.Get("name").Str == name && other.Get("id").Str != id }) {
		return id
	}
	return name
}
