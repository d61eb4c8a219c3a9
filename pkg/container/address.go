package container

import (
	"archive/tar"
	"bytes"
	"context"
	"fmt"
	"io"
	"path"
	"strings"

	"cimut/pkg/campaign"
	"cimut/pkg/remote"
)

// Address names a file in a container's own layer. It is written ENGINE:CONTAINER:PATH.
type Address struct {
	Engine          campaign.Manager
	Container, Path string
}

func (a Address) String() string { return fmt.Sprintf("%s:%s:%s", a.Engine, a.Container, a.Path) }

// ParseAddress is false for anything else, such as a path on the host.
func ParseAddress(text string) (Address, bool) {
	engine, rest, _ := strings.Cut(text, ":")
	name, file, _ := strings.Cut(rest, ":")
	address := Address{campaign.Manager(engine), name, file}
	return address, address.Engine.RunsContainers() && name != "" && path.IsAbs(file)
}

// Resolve follows the links and mounts of a running container, and returns what the journal calls the file.
func (a Address) Resolve(ctx context.Context, client *remote.Client) (string, error) {
	running, err := Open(ctx, client, a.Engine, []string{a.Container})
	if err != nil {
		return "", err
	} else if len(running) == 0 {
		return "", fmt.Errorf("the container %s does not run", a.Container)
	}
	real, err := running[0].Output(ctx, remote.Command{Script: `[ ! -f "$1" ] || readlink -f "$1"`, Args: []string{a.Path}})
	if err != nil {
		return "", fmt.Errorf("look for %s: %w", a, err)
	} else if len(real) == 0 {
		return "", fmt.Errorf("the container %s has no file %s", a.Container, a.Path)
	}
	return running[0].Address(strings.TrimSuffix(string(real), "\n")), nil
}

// ReadFile returns the file at an address, whether its container runs or not, or at a path on the host.
func ReadFile(ctx context.Context, client *remote.Client, name string) ([]byte, error) {
	address, inside := ParseAddress(name)
	if !inside {
		return client.ReadFile(ctx, name)
	}
	archive, err := client.Output(ctx, remote.Command{
		Script: string(address.Engine) + ` cp -- "$1" -`, Args: []string{address.Container + ":" + address.Path}, Root: true,
	})
	files := tar.NewReader(bytes.NewReader(archive))
	if err == nil {
		_, err = files.Next()
	}
	if err != nil {
		return nil, fmt.Errorf("read %s: %w", name, err)
	}
	return io.ReadAll(files)
}
