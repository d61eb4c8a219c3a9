package manager

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"strings"

	"cimut/pkg/campaign"
	"cimut/pkg/remote"
	"cimut/pkg/target"
)

// BootID returns the id that a host's kernel draws anew at each boot.
func BootID(ctx context.Context, host *target.Host) (string, error) {
	output, err := host.Remote.Output(ctx, remote.Command{Script: "cat /proc/sys/kernel/random/boot_id"})
	if err != nil {
		return "", fmt.Errorf("reading the boot id: %w", err)
	}
	return strings.TrimSpace(string(output)), nil
}

const usualReboot = `if [ -d /run/systemd/system ]; then set -- systemctl reboot; else set -- reboot; fi
[ "$(id -u)" = 0 ] || set -- sudo -n "$@"
exec "$@"`

// Reboot asks a host to reboot. Only a new BootID proves that it has.
func Reboot(ctx context.Context, settings campaign.Services, host *target.Host) error {
	result, err := host.Remote.Run(ctx, remote.Command{Script: cmp.Or(settings.Commands.Reboot, usualReboot), Root: true})
	switch {
	case errors.Is(err, remote.ErrUnreachable):
		return nil
	case err != nil:
		return fmt.Errorf("rebooting: %w", err)
	case result.Exit > 0 && result.Exit < 128: // Higher ones are the shutdown's own signals.
		return fmt.Errorf("the reboot command exited with %d: %s", result.Exit, strings.TrimSpace(string(result.Stderr)))
	}
	return nil
}
