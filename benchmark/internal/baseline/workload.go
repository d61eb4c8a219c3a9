package baseline

import (
	"context"
	"errors"
	"net/http"
	"time"

	"cimut/pkg/campaign"
	"cimut/pkg/cloud"
)

const stepTime = 20 * time.Second

// createAndDelete is the paper's workload. It checks nothing but the server's status.
func createAndDelete(ctx context.Context) error {
	step, cancel := context.WithTimeout(ctx, stepTime)
	defer cancel()
	client, err := cloud.Connect(step, campaign.Target{}, nil)
	if err != nil {
		return err
	}
	defer client.Close()
	server, err := create(step, client)
	if err != nil {
		return err
	}
	failure := await(ctx, client, server, "ACTIVE")
	step, cancel = context.WithTimeout(ctx, stepTime)
	defer cancel()
	if _, err := client.Call(step, cloud.Request{Service: cloud.Compute, Method: http.MethodDelete, Path: server}); err != nil {
		return errors.Join(failure, err)
	}
	return errors.Join(failure, await(ctx, client, server, gone))
}

// create returns the path of a new server.
func create(ctx context.Context, client *cloud.Client) (string, error) {
	flavors, flavorErr := client.Get(ctx, cloud.Compute, "flavors")
	images, imageErr := client.Get(ctx, cloud.Image, "images?name=halt")
	networks, networkErr := client.Get(ctx, cloud.Network, "networks?name=private")
	if err := errors.Join(flavorErr, imageErr, networkErr); err != nil {
		return "", err
	}
	answer, err := client.Call(ctx, cloud.Request{Service: cloud.Compute, Method: http.MethodPost, Path: "servers", Body: map[string]any{
		"server": map[string]any{
			"name": "baseline", "flavorRef": flavors.Get(`flavors.#(name=="m1.small").id`).Str, "imageRef": images.Get("images.0.id").Str,
			"networks": []map[string]string{{"uuid": networks.Get("networks.0.id").Str}},
		},
	}})
	return "servers/" + answer.Get("server.id").Str, err
}

const gone = "gone"

func await(ctx context.Context, client *cloud.Client, server, want string) error {
	ctx, cancel := context.WithTimeout(ctx, stepTime)
	defer cancel()
	return until(ctx, func() (bool, error) {
		answer, err := client.Get(ctx, cloud.Compute, server)
		if cloud.HasStatus(err, http.StatusNotFound) && want == gone {
			return true, nil
		}
		status := answer.Get("server.status").Str
		if status == "ERROR" && want != gone {
			return false, errors.New("the server went to ERROR")
		}
		return status == want, err
	})
}
