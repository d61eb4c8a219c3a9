// Package manual reads and mutates single lines on a host, outside any campaign.
package manual

import (
	"context"
	"fmt"
	"path"
	"strconv"
	"strings"

	"cimut/pkg/container"
	"cimut/pkg/fault"
	"cimut/pkg/remote"
)

// Place is a line of a host's file, as it was read.
type Place struct {
	File string
	Line int
	// Text is the line without its ending.
	Text    string
	content []byte
}

func (p *Place) String() string { return fmt.Sprintf("%s:%d", p.File, p.Line) }

// Read fetches FILE:LINE. A relative FILE starts where the login does.
func Read(ctx context.Context, client *remote.Client, fileAndLine string) (*Place, error) {
	colon := strings.LastIndexByte(fileAndLine, ':')
	line, err := strconv.Atoi(fileAndLine[colon+1:])
	if colon < 1 || err != nil || line < 1 {
		return nil, fmt.Errorf("%q is not FILE:LINE, with lines counted from 1", fileAndLine)
	}
	place := &Place{File: fileAndLine[:colon], Line: line}
	if address, inside := container.ParseAddress(place.File); inside {
		if place.File, err = address.Resolve(ctx, client); err != nil {
			return nil, err
		}
	} else if !path.IsAbs(place.File) {
		start, err := client.Output(ctx, remote.Command{Script: "pwd"})
		if err != nil {
			return nil, err
		}
		place.File = path.Join(strings.TrimSuffix(string(start), "\n"), strings.TrimPrefix(place.File, "~/"))
	}
	if place.content, err = container.ReadFile(ctx, client, place.File); err != nil {
		return nil, err
	}
	source := fault.Index(place.content)
	var found bool
	if place.Text, found = source.Line(line); !found {
		return nil, fmt.Errorf("%s: the file ends at line %d", place, source.Lines())
	}
	return place, nil
}
