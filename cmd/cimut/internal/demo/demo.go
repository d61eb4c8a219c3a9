// Package demo sets up the sample service behind a loopback SSH server, with a campaign for it.
package demo

import (
	"context"
	_ "embed"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"

	"github.com/gofrs/flock"

	"cimut/pkg/campaign"
	"cimut/pkg/loopback"
	"cimut/pkg/sample"
)

//go:embed campaign.yaml
var script string

// Demo is the running sample service and its SSH server.
type Demo struct {
	// Campaign is the path of the campaign file.
	Campaign string
	Shop     *sample.Shop
	SSH      *loopback.Server
	// Target is the shop as a campaign names it.
	Target campaign.Target

	lock *flock.Flock
}

// Start writes only under dir. The caller calls Stop.
func Start(ctx context.Context, dir string) (_ *Demo, err error) {
	if err := os.MkdirAll(dir, 0o700); err != nil {
		return nil, err
	}
	d := &Demo{Campaign: filepath.Join(dir, "campaign.yaml"), lock: flock.New(filepath.Join(dir, "lock"))}
	if free, err := d.lock.TryLock(); err != nil || !free {
		return nil, errors.Join(fmt.Errorf("another demo is using %s", dir), err)
	}
	defer func() {
		if err != nil {
			err = errors.Join(err, d.Stop())
		}
	}()
	// A demo that was killed leaves a journal about sources that are now replaced.
	stateDir := filepath.Join(dir, "state")
	if err := os.RemoveAll(stateDir); err != nil {
		return nil, err
	}
	if d.Shop, err = sample.Start(ctx, filepath.Join(dir, "shop")); err != nil {
		return nil, err
	}
	if d.SSH, err = loopback.Start(filepath.Join(dir, "ssh")); err != nil {
		return nil, err
	}
	d.Target = campaign.Target{
		Name: "shop", Vars: map[string]string{"shop": d.Shop.URL},
		Hosts: []campaign.Host{{Name: "local", Config: d.SSH.Config(), StateDir: stateDir}},
	}
	return d, Write(d.Campaign, script, Settings(d.Shop, d.Target))
}

// Settings says where a shop is, as the keys of a campaign file.
func Settings(shop *sample.Shop, targets ...campaign.Target) map[string]any {
	return map[string]any{
		"targets": targets, "source_root": shop.Root, "services": shop.Services(),
		"logs": campaign.Logs{Files: []string{filepath.Join(shop.LogDir, "{service}.log")}},
	}
}

// Write writes a campaign file from its text and further settings.
func Write(path, text string, settings map[string]any) error {
	for _, key := range slices.Sorted(maps.Keys(settings)) {
		value, err := json.Marshal(settings[key])
		if err != nil {
			return err
		}
		text += fmt.Sprintf("%s: %s\n", key, value)
	}
	return os.WriteFile(path, []byte(text), 0o600)
}

// Stop ends all that Start started.
func (d *Demo) Stop() error {
	var failures []error
	if d.SSH != nil {
		failures = append(failures, d.SSH.Close())
	}
	if d.Shop != nil {
		failures = append(failures, d.Shop.Stop())
	}
	return errors.Join(append(failures, d.lock.Close())...)
}
