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
