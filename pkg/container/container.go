// Package container looks into the running containers of Docker and Podman. It changes nothing: pkg/journal does that.
package container

import (
	"context"
	"fmt"
	"net"
	"path"
	"slices"
	"strings"

	"github.com/tidwall/gjson"

	"cimut/pkg/campaign"
	"cimut/pkg/remote"
)

// Files is a file system to look into: a *Container's, or a host's through its *remote.Client.
type Files interface {
	Output(context.Context, remote.Command) ([]byte, error)
	ReadFile(ctx context.Context, real string) ([]byte, error)
}

// Container is a running container, as it was when it was opened.
type Container struct {
	Name string
	// Published lists where the host reaches its TCP ports, as host:port. It is empty with OwnNetwork unset.
	Published  []string
	OwnNetwork bool

	client *remote.Client
	engine campaign.Manager
	pid    int64
	// mounts maps a directory or file in the container to the host's that is mounted there.
	mounts map[string]string
}

// Open returns those of the named containers that run.
func Open(ctx context.Context, client *remote.Client, engine campaign.Manager, names []string) ([]*Container, error) {
	if len(names) == 0 {
		return nil, nil
	}
	output, err := client.Output(ctx, remote.Command{Script: string(engine) + ` inspect --type container -- "$@"`, Args: names, Root: true})
	if err != nil {
		return nil, fmt.Errorf("inspect the containers: %w", err)
	}
	var containers []*Container
	for _, account := range gjson.ParseBytes(output).Array() {
		if c := parse(account); c.pid != 0 {
			c.client, c.engine = client, engine
			containers = append(containers, c)
		}
	}
	return containers, nil
}

func parse(account gjson.Result) *Container {
	c := &Container{
		Name: strings.TrimPrefix(account.Get("Name").Str, "/"), OwnNetwork: account.Get("HostConfig.NetworkMode").Str != "host",
		pid: account.Get("State.Pid").Int(), mounts: map[string]string{},
	}
	for _, mount := range account.Get("Mounts").Array() {
		if source := mount.Get("Source").Str; path.IsAbs(source) {
			c.mounts[path.Clean(mount.Get("Destination").Str)] = source
		}
	}
	for port, bindings := range account.Get("NetworkSettings.Ports").Map() {
		for _, binding := range bindings.Array() {
			address := binding.Get("HostIp").Str
			if address == "" || net.ParseIP(address).IsUnspecified() {
				address = "127.0.0.1"
			}
			if strings.HasSuffix(port, "/tcp") {
				c.Published = append(c.Published, net.JoinHostPort(address, binding.Get("HostPort").Str))
			}
		}
	}
	slices.Sort(c.Published)
	c.Published = slices.Compact(c.Published)
	return c
}

// Output runs a command inside the container, as its root. The container needs sh.
func (c *Container) Output(ctx context.Context, command remote.Command) ([]byte, error) {
	return c.client.Output(ctx, remote.Command{
		Script: string(c.engine) + ` exec -i -u 0 -e LC_ALL=C "$@"`, Stdin: command.Stdin, Root: true,
		Args: append([]string{c.Name, "sh", "-c", command.Script, "sh"}, command.Args...),
	})
}

// ReadFile takes a real path: a link on the way would be followed as the host sees it.
func (c *Container) ReadFile(ctx context.Context, real string) ([]byte, error) {
	return c.client.ReadFile(ctx, fmt.Sprintf("/proc/%d/root%s", c.pid, real))
}

// OnHost returns the host's path for a real path in a volume or bind mount. It is false for one in the container's own layer.
func (c *Container) OnHost(real string) (string, bool) {
	for at := real; at != "/" && at != "."; at = path.Dir(at) {
		if source, mounted := c.mounts[at]; mounted {
			return path.Join(source, strings.TrimPrefix(real, at)), true
		}
	}
	return "", false
}

// Address returns what the journal calls the file at a real path.
func (c *Container) Address(real string) string {
	if onHost, mounted := c.OnHost(real); mounted {
		return onHost
	}
	return Address{c.engine, c.Name, real}.String()
}
