package instrument

import (
	"bytes"
	"context"
	_ "embed"
	"encoding/json"
	"fmt"

	"cimut/cmd/cimut/internal/python"
	"cimut/pkg/fault"
	"cimut/pkg/remote"
	"cimut/pkg/target"
)

//go:embed compile.py
var compileProgram string

type compiler struct {
	host    *target.Host
	sources map[string][]byte
}

// variant is an edited file, and what to do if it does not compile.
type variant struct {
	Path    string         `json:"path"`
	Splices []fault.Splice `json:"splices"`
	failed  func()
}

// compile checks all variants in one round trip, and calls failed in their order.
func (c compiler) compile(ctx context.Context, variants []variant) error {
	answers, err := c.askHost(ctx, variants)
	if err != nil {
		return err
	}
	for i, v := range variants {
		edited, err := fault.Apply(c.sources[v.Path], v.Splices)
		if err != nil {
			return fmt.Errorf("%s: %w", v.Path, err)
		}
		if answers[i] == 'n' || answers[i] == '?' && !python.Parse(edited).Valid() && python.Parse(c.sources[v.Path]).Valid() {
			v.failed()
		}
	}
	return nil
}

// askHost answers ? throughout for a host without a working python3.
func (c compiler) askHost(ctx context.Context, variants []variant) ([]byte, error) {
	unknown := bytes.Repeat([]byte("?"), len(variants))
	if c.host == nil || len(variants) == 0 {
		return unknown, nil
	}
	needed := map[string][]byte{}
	for _, v := range variants {
		needed[v.Path] = c.sources[v.Path]
	}
	request, err := json.Marshal(map[string]any{"sources": needed, "variants": variants})
	if err != nil {
		return nil, err
	}
	result, err := c.host.Remote.Run(ctx, remote.Command{
		Script: `exec python3 -I -c "$1"`, Args: []string{compileProgram}, Stdin: bytes.NewReader(request),
	})
	if err != nil {
		return nil, fmt.Errorf("compiling the faults on %s: %w", c.host.Name, err)
	}
	if result.Exit != 0 || len(result.Stdout) != len(variants) {
		return unknown, nil
	}
	return result.Stdout, nil
}
