package restarter

import (
	"context"
	"fmt"
	"slices"
	"time"

	"cimut/pkg/bus"
	"cimut/pkg/evidence"
	"cimut/pkg/local"
	"cimut/pkg/manager"
	"cimut/pkg/plan"
	"cimut/pkg/target"
	"cimut/services/restarter/internal/settle"
	"cimut/services/restarter/internal/signs"
)

// order is one restart of one target.
type order struct {
	*service
	plan   *plan.Plan
	target string
	hosts  []*target.Host
	scope  evidence.Scope
	// bootIDs holds the boot that a reboot must end, by host.
	bootIDs map[string]string
	// patient says that no fault is in, so every service should become ready.
	patient bool
	// restoring says that the target must be brought back to health, at the price of a second restart.
	restoring bool
	// stuck lists services that never finished starting.
	stuck []evidence.Service
}

func (s *service) newOrder(job bus.Job, scope evidence.Scope) *order {
	name := job.Record.Experiment.Target
	return &order{service: s, plan: job.Plan, target: name, hosts: target.Hosts(s.Pool, job.Plan, name), scope: scope}
}

func (o *order) manager(host *target.Host) manager.Manager {
	return manager.For(o.plan.Campaign.Services, host)
}

func (o *order) restartsAnything() bool {
	switch o.scope.Level {
	case evidence.LevelNone, "":
		return false
	case evidence.LevelServices:
		return len(o.scope.Services) > 0
	default:
		return true
	}
}

func (o *order) carryOut(ctx context.Context) (*evidence.Restart, error) {
	restart := &evidence.Restart{Began: time.Now(), Scope: o.scope}
	var err error
	if o.restartsAnything() {
		restart.Services, err = o.restartAndSettle(ctx, restart.Began)
	} else {
		restart.Services, err = o.standing(ctx)
	}
	restart.Ended = time.Now()
	return restart, err
}

// standing reports on services that were left alone, in one round trip to each host.
func (o *order) standing(ctx context.Context) ([]evidence.Readiness, error) {
	states, err := target.Each(ctx, o.hosts, func(ctx context.Context, host *target.Host) ([]evidence.State, error) {
		return o.manager(host).States(ctx)
	})
	return asReadiness(slices.Concat(states...)), err
}

func asReadiness(states []evidence.State) (services []evidence.Readiness) {
	for _, state := range states {
		readiness := evidence.Readiness{State: state, Ready: state.Status == evidence.Active}
		if !readiness.Ready {
			readiness.Reason = settle.Describe(state)
		}
		services = append(services, readiness)
	}
	return services
}

func (o *order) restartAndSettle(ctx context.Context, began time.Time) ([]evidence.Readiness, error) {
	reader := signs.NewReader(o.plan, o.target, o.hosts, &o.logins, o.Log)
	watch := settle.New(settle.Config{
		Settings: o.plan.Campaign.Services, Hosts: o.hosts, Began: began, Patient: o.patient,
		Inspect: o.inspect, Signs: reader,
	})
	var err error
	switch o.scope.Level {
	case evidence.LevelServices:
		if !o.restoring {
			// The fault may break Keystone, and the catalog is needed to see that.
			reader.LogIn(ctx)
		}
		err = o.restartInWaves(ctx, watch)
	case evidence.LevelReboot, evidence.LevelReset:
		if err = o.restartHosts(ctx); err == nil {
			watch.Booted()
			err = watch.Wait(ctx)
		}
	default:
		err = fmt.Errorf("%q is not a level of restart", o.scope.Level)
	}
	// A service may have failed only because one that it needs was not back yet.
	if failed := watch.Failed(); err == nil && o.restoring && len(failed) > 0 {
		o.Log.Info("restarting again", "target", o.target, "services", failed)
		o.stuck = failed
		err = o.restartWave(ctx, watch, failed)
	}
	return watch.Readiness(), err
}

func (o *order) inspect(ctx context.Context) ([]manager.Snapshot, error) {
	return target.Each(ctx, o.hosts, func(ctx context.Context, host *target.Host) (manager.Snapshot, error) {
		return o.manager(host).Inspect(ctx)
	})
}

func (o *order) restartInWaves(ctx context.Context, watch *settle.Watch) error {
	var names []string
	for _, service := range o.scope.Services {
		if !slices.ContainsFunc(o.plan.Services[o.target], func(s plan.Service) bool { return s.Host == service.Host && s.Name == service.Name }) {
			return fmt.Errorf("%s on %s is not a watched service", service.Name, service.Host)
		}
		names = append(names, service.Name)
	}
	err := target.All(ctx, o.hosts, func(ctx context.Context, host *target.Host) error {
		if len(namesOn(host, o.scope.Services)) == 0 {
			return nil
		}
		return o.manager(host).Build(ctx)
	})
	if err != nil {
		return err
	}
	if err := watch.Look(ctx); err != nil {
		return err
	}
	watch.Postpone(o.scope.Services)
	for _, wave := range o.plan.Campaign.Services.Waves(names) {
		services := slices.DeleteFunc(slices.Clone(o.scope.Services), func(s evidence.Service) bool { return !slices.Contains(wave, s.Name) })
		if err := o.restartWave(ctx, watch, services); err != nil {
			return err
		}
	}
	return nil
}

func (o *order) restartWave(ctx context.Context, watch *settle.Watch, services []evidence.Service) error {
	err := target.All(ctx, o.hosts, func(ctx context.Context, host *target.Host) error {
		return o.manager(host).Restart(ctx, namesOn(host, services), o.hurried(host))
	})
	if err != nil {
		return err
	}
	watch.Restarted(services)
	return watch.Wait(ctx)
}

// hurried names the services whose orderly stop is not worth waiting for. One that never finished starting seldom heeds
// the request, and OpenStack's workers idle for seconds before they do; a campaign that sets the stop timeout overrules that.
func (o *order) hurried(host *target.Host) []string {
	names := namesOn(host, o.stuck)
	for _, service := range host.Services {
		if o.plan.Campaign.Services.Timeouts.Stop == 0 && signs.IsWorker(service) {
			names = append(names, service.Name)
		}
	}
	return names
}

func (o *order) restartHosts(ctx context.Context) error {
	if o.scope.Level == evidence.LevelReboot {
		return target.All(ctx, o.hosts, o.reboot)
	}
	command := o.plan.Campaign.Recovery.Reset
	if command == "" {
		return fmt.Errorf("target %s is to be reset, but recovery.reset is not set", o.target)
	}
	if err := local.Hook(ctx, o.plan, o.target, command, o.AllowCommands); err != nil {
		return fmt.Errorf("recovery.reset: %w", err)
	}
	o.logins.Forget(o.plan, o.target)
	return target.All(ctx, o.hosts, func(ctx context.Context, host *target.Host) error { return o.awaitBoot(ctx, host, "") })
}

func namesOn(host *target.Host, services []evidence.Service) []string {
	var names []string
	for _, service := range services {
		if service.Host == host.Name {
			names = append(names, service.Name)
		}
	}
	return names
}
