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

const chooseReboot = "if [ -d /run/systemd/system ]; then set -- systemctl reboot; else set -- reboot; fi\n"

const usualReboot = chooseReboot + `[ "$(id -u)" = 0 ] || set -- sudo -n "$@"
exec "$@"`

// CheckReboot says what to grant if the host cannot be rebooted in the usual way. It changes nothing.
func CheckReboot(ctx context.Context, settings campaign.Services, host *target.Host) error {
	if settings.Commands.Reboot != "" {
		return nil
	}
	const check = chooseReboot + `[ "$(id -u)" = 0 ] || passwordless "$@" || id -un`
	output, err := host.Remote.Output(ctx, remote.Command{Script: script("sudo") + check, Root: true})
	if err != nil {
		return fmt.Errorf("checking the right to reboot: %w", err)
	}
	if user := strings.TrimSpace(string(output)); user != "" {
		return fmt.Errorf("the campaign may reboot, but %s may not without a password; set sudo: true, or add to sudoers:\n%s",
			user, RebootSudoers(settings, user))
	}
	return nil
}

// RebootSudoers returns the sudoers line that lets a user reboot. It is empty if the campaign has its own command for that.
func RebootSudoers(settings campaign.Services, user string) string {
	if settings.Commands.Reboot != "" {
		return ""
	}
	return sudoersEscapes.Replace(user) + " ALL=(root) NOPASSWD: /usr/bin/systemctl reboot, /usr/sbin/reboot \"\"\n"
}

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
