package restarter

import (
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/cenkalti/backoff/v5"

	"cimut/pkg/manager"
	"cimut/pkg/target"
)

const (
	bootPoll = 250 * time.Millisecond
	// bootCall bounds one question to a host, whose connection may have died without a word.
	bootCall = 10 * time.Second
)

var errSameBoot = errors.New("its boot id has not changed")

// reboot ends the boot that the order names, unless that has already ended.
func (o *order) reboot(ctx context.Context, host *target.Host) error {
	old := o.bootIDs[host.Name]
	if old == "" {
		return errors.New("its boot id was not recorded, so a reboot could not be proven")
	}
	// The host may be on its way down or up from an earlier delivery of this order.
	current, err := untilUp(ctx, o.rebootLimit(), func(ctx context.Context) (string, error) { return manager.BootID(ctx, host) })
	if err != nil {
		return err
	}
	if current == old {
		if err := o.manager(host).Build(ctx); err != nil {
			return err
		}
		if err := manager.Reboot(ctx, o.plan.Campaign.Services, host); err != nil {
			return err
		}
	}
	return o.awaitBoot(ctx, host, old)
}

// awaitBoot waits until a host is in another boot than old, and its service manager answers.
func (o *order) awaitBoot(ctx context.Context, host *target.Host, old string) error {
	_, err := untilUp(ctx, o.rebootLimit(), func(ctx context.Context) (string, error) {
		current, err := manager.BootID(ctx, host)
		if err != nil {
			return "", err
		}
		if current == old {
			return "", errSameBoot
		}
		_, err = o.manager(host).Inspect(ctx)
		return current, err
	})
	return err
}

func (o *order) rebootLimit() time.Duration {
	return time.Duration(o.plan.Campaign.Services.Timeouts.WithDefaults().Reboot)
}

func untilUp(ctx context.Context, limit time.Duration, ask func(context.Context) (string, error)) (string, error) {
	id, err := backoff.Retry(ctx, func() (string, error) {
		ctx, cancel := context.WithTimeout(ctx, bootCall)
		defer cancel()
		return ask(ctx)
	}, backoff.WithBackOff(backoff.NewConstantBackOff(bootPoll)), backoff.WithMaxElapsedTime(limit))
	if err != nil {
		return "", fmt.Errorf("it was not back within %s (services.timeouts.reboot): %w", limit, err)
	}
	return id, nil
}
