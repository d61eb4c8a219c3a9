// Package baseline is the paper's procedure without its idle time: edit, reboot, create and delete a server, read
// the units' states, undo the edit. Each reboot also ends the fault before it, and nothing proves health in between.
package baseline

import (
	"context"
	_ "embed"
	"errors"
	"fmt"
	"os"
	"strings"
	"time"

	"github.com/pkg/sftp"

	"cimut/pkg/fault"
	"cimut/pkg/plan"
	"cimut/pkg/remote"
)

const (
	pause      = 250 * time.Millisecond
	rebootTime = 10 * time.Minute
)

//go:embed settle.sh
var settle string

// Outcome is what the procedure sees of one fault.
type Outcome struct {
	Took      time.Duration
	UnitsDown []string
	// Workload is nil if the server came and went.
	Workload error
}

// Experiment tries one fault. The services still hold it afterwards, and a failed workload leaves its server.
func Experiment(ctx context.Context, login remote.Config, f *plan.Fault) (outcome Outcome, err error) {
	began := time.Now()
	defer func() { outcome.Took = time.Since(began) }()
	host := remote.New(login)
	defer host.Close()
	for path, splices := range f.Changes {
		original, failure := host.ReadFile(ctx, path)
		if failure != nil {
			return outcome, failure
		}
		mutated, failure := fault.Apply(original, splices)
		if failure != nil {
			return outcome, failure
		}
		defer func() { err = errors.Join(err, upload(context.WithoutCancel(ctx), login, path, original)) }()
		if err := upload(ctx, login, path, mutated); err != nil {
			return outcome, err
		}
	}
	if err := reboot(ctx, host); err != nil {
		return outcome, fmt.Errorf("reboot: %w", err)
	}
	outcome.Workload = createAndDelete(ctx)
	down, err := host.Output(ctx, remote.Command{Script: `systemctl list-units --all --plain --no-legend 'devstack@*' | awk '$3 != "active" {print $1}'`})
	outcome.UnitsDown = strings.Fields(string(down))
	return outcome, err
}

func upload(ctx context.Context, login remote.Config, path string, content []byte) error {
	host := remote.New(login)
	defer host.Close()
	return host.SFTP(ctx, func(files *sftp.Client) error {
		file, err := files.OpenFile(path, os.O_WRONLY|os.O_TRUNC)
		if err != nil {
			return err
		}
		_, err = file.Write(content)
		return errors.Join(err, file.Close())
	})
}

func reboot(ctx context.Context, host *remote.Client) error {
	ctx, cancel := context.WithTimeout(ctx, rebootTime)
	defer cancel()
	bootID := func() (string, error) {
		ctx, cancel := context.WithTimeout(ctx, 2*time.Second)
		defer cancel()
		id, err := host.Output(ctx, remote.Command{Script: "cat /proc/sys/kernel/random/boot_id"})
		return string(id), err
	}
	before, err := bootID()
	if err != nil {
		return err
	}
	// The shutdown may cut the command off; only the boot id tells.
	_, _ = host.Run(ctx, remote.Command{Script: "sudo systemctl reboot"})
	err = until(ctx, func() (bool, error) {
		now, err := bootID()
		return err == nil && now != before, nil
	})
	if err == nil {
		_, err = host.Output(ctx, remote.Command{Script: settle})
	}
	return err
}

func until(ctx context.Context, done func() (bool, error)) error {
	for {
		if is, err := done(); is || err != nil {
			return err
		}
		select {
		case <-ctx.Done():
			return ctx.Err()
		case <-time.After(pause):
		}
	}
}
