package workload

import (
	"context"
	"crypto/rand"
	"maps"
	"net/http"
	"strconv"
	"strings"
	"time"

	"cimut/pkg/campaign"
	"cimut/pkg/cloud"
	"cimut/pkg/evidence"
	"cimut/pkg/local"
	"cimut/pkg/plan"
	"cimut/services/workload/internal/openstack"
	"cimut/services/workload/internal/step"
	"cimut/services/workload/internal/web"
)

const defaultDeadline = time.Minute

// script is a workload made ready for one experiment.
type script struct {
	plan       *plan.Plan
	experiment evidence.Experiment
	// session is nil without OpenStack steps.
	session   *openstack.Session
	web       *web.Script
	transport *http.Transport
}

// prepare finds what is missing on our side before any step has run.
func (w *worker) prepare(p *plan.Plan, experiment evidence.Experiment) (*script, error) {
	settings, target := p.Campaign.Workload, p.Target(experiment.Target)
	if len(settings.Command) > 0 && !w.env.AllowCommands {
		return nil, local.ErrNotAllowed
	}
	s := &script{
		plan: p, experiment: experiment, session: w.session(p, target.Name),
		transport: cloud.Transport(target, w.gateway(p, target.Name)),
	}
	var err error
	s.web, err = web.New(settings, target, s.transport)
	return s, err
}

// close drops connections, so that none spans a restart.
func (s *script) close(ctx context.Context) {
	s.transport.CloseIdleConnections()
	if s.session != nil {
		s.session.Rest(ctx)
	}
}

func (s *script) deadline(name string) time.Duration {
	derived := evidence.Duration(s.experiment.StepSeconds[name])
	return s.plan.Campaign.Workload.Timeout.Or(campaign.Duration(derived).Or(defaultDeadline))
}

// pass runs the steps once. Clients and passes count from 1; the proof of health is client 0.
func (s *script) pass(ctx context.Context, client, number int, deadlines step.Deadlines) ([]evidence.Step, error) {
	values := step.Values{
		"campaign": s.plan.Campaign.Name, "run": s.plan.Run, "target": s.experiment.Target, "experiment": s.experiment.Experiment,
		"client": strconv.Itoa(client), "pass": strconv.Itoa(number), "unique": strings.ToLower(rand.Text()[:12]),
	}
	var steps []step.Step
	if s.session != nil {
		steps = s.session.Steps(values["unique"])
	}
	maps.Copy(values, s.plan.Target(s.experiment.Target).Vars)
	steps = append(steps, s.web.Steps(values)...)
	for _, command := range s.plan.Campaign.Workload.Command {
		steps = append(steps, step.Step{Name: command.Name, Do: func(ctx context.Context) (string, error) {
			return "", s.runCommand(ctx, command, values)
		}})
	}
	return step.Pass(ctx, client, steps, deadlines)
}

func (s *script) runCommand(ctx context.Context, command campaign.CommandStep, values step.Values) error {
	env := local.Environment(s.plan, s.experiment.Target)
	maps.Copy(env, values)
	output, err := local.Run(ctx, local.Command{Script: command.Run, Dir: s.plan.Campaign.Dir, Env: env})
	if err == nil && !strings.Contains(output, command.Contains) {
		return step.Wrong("the output does not contain %q: %s", command.Contains, output)
	}
	return err
}
