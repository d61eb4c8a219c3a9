package openstack

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net/http"
	"slices"

	"cimut/pkg/campaign"
	"cimut/pkg/cloud"
	"cimut/pkg/evidence"
	"cimut/services/workload/internal/step"
)

// pass is one client's way through the steps.
type pass struct {
	*Session
	client *cloud.Client
	// name is given to everything that the pass makes.
	name string
	// made holds the id of each kind that exists, and broken the step that left it unfit for anything but deletion.
	made, broken map[string]string
	// requestID is that of the current step's own request.
	requestID string
	server    serverFacts
}

type action func(*pass, context.Context) error

// actions holds every step but the deletions, which differ only by kind.
var actions = map[string]action{
	"create-server":         (*pass).createServer,
	"stop-server":           changeServer("os-stop", nil, "SHUTOFF"),
	"start-server":          changeServer("os-start", nil, "ACTIVE"),
	"reboot-server":         changeServer("reboot", object{"type": "HARD"}, "ACTIVE"),
	"pause-server":          changeServer("pause", nil, "PAUSED"),
	"unpause-server":        changeServer("unpause", nil, "ACTIVE"),
	"suspend-server":        changeServer("suspend", nil, "SUSPENDED"),
	"resume-server":         changeServer("resume", nil, "ACTIVE"),
	"rebuild-server":        (*pass).rebuildServer,
	"snapshot-server":       (*pass).snapshotServer,
	"create-keypair":        (*pass).createKeypair,
	"create-image":          (*pass).createImage,
	"create-network":        (*pass).createNetwork,
	"create-subnet":         (*pass).createSubnet,
	"create-security-group": (*pass).createSecurityGroup,
	"create-port":           (*pass).createPort,
	"create-volume":         (*pass).createVolume,
}

// Steps returns the steps of one pass. Unique ends the names of what it makes.
func (s *Session) Steps(unique string) []step.Step {
	p := &pass{Session: s, name: s.mark + unique, made: map[string]string{}, broken: map[string]string{}}
	var steps []step.Step
	for _, settings := range s.settings.Sequence() {
		steps = append(steps, step.Step{Name: settings.Name, Do: func(ctx context.Context) (string, error) {
			p.requestID = ""
			err := p.do(ctx, settings)
			return p.requestID, err
		}})
	}
	return steps
}

func (p *pass) do(ctx context.Context, settings campaign.OpenStackStep) (err error) {
	for _, needed := range settings.Needs {
		if p.made[needed] == "" {
			return step.Skip("no %s was made", needed)
		}
		if culprit := p.broken[needed]; culprit != "" && settings.Deletes == "" {
			return step.Skip("%s failed", culprit)
		}
	}
	if p.client, err = p.connect(ctx); err != nil {
		return err
	}
	if at := slices.IndexFunc(kinds, func(k kind) bool { return k.name == settings.Deletes }); at >= 0 {
		return p.remove(ctx, kinds[at])
	}
	err = actions[settings.Name](p, ctx)
	// A failed check breaks nothing: the run goes on, to show how long the API takes to notice.
	if failure, ok := errors.AsType[*step.Failure](err); err != nil && (!ok || failure.Result != evidence.WrongResult) {
		subject := settings.Makes
		if subject == "" {
			subject = settings.Needs[0]
		}
		p.broken[subject] = settings.Name
	}
	return err
}

// create asks for a resource and notes its id.
func (p *pass) create(ctx context.Context, k kind, microversion string, attributes object) error {
	attributes["name"] = p.name
	if k.wrapper != "" {
		attributes = object{k.wrapper: attributes}
	}
	answer, err := p.client.Call(ctx, cloud.Request{
		Service: k.service, Method: http.MethodPost, Path: k.collection, Microversion: microversion, Body: attributes,
	})
	if err != nil {
		return err
	}
	p.requestID = answer.RequestID
	return p.adopt(ctx, k, k.id(k.unwrap(answer)))
}

// adopt notes the id of a new resource, so that later requests may change it and build on it.
func (p *pass) adopt(ctx context.Context, k kind, id string) error {
	if id == "" {
		return step.Wrong("the answer has no id for the new %s", k.name)
	}
	// A server shows its name while createServer waits for it.
	if k != server {
		if err := p.owns(k, id).patiently(ctx); err != nil {
			return err
		}
	}
	p.made[k.name] = id
	return nil
}

// owns checks the mark, since a faulted service may have answered with the id of something that is not ours.
func (p *pass) owns(k kind, id string) check {
	return func(ctx context.Context) error {
		resource, err := k.show(ctx, p.client, id)
		if notFound(err) {
			return step.Wrong("the %s %s does not exist", k.name, id)
		}
		if name := resource.Get("name").Str; err == nil && name != p.name {
			return step.Wrong("the %s %s is called %q, expected %q, so it was left alone", k.name, id, name, p.name)
		}
		return err
	}
}

// act asks for an action on the pass's resource of a kind.
func (p *pass) act(ctx context.Context, k kind, action string, arguments object) (cloud.Answer, error) {
	answer, err := k.act(ctx, p.client, p.made[k.name], action, arguments)
	p.requestID = answer.RequestID
	return answer, err
}

func (p *pass) remove(ctx context.Context, k kind) error {
	id := p.made[k.name]
	defer delete(p.made, k.name)
	defer delete(p.broken, k.name)
	if k == server && !p.server.ours {
		if err := p.owns(k, id)(ctx); err != nil {
			return err
		}
	}
	answer, err := k.delete(ctx, p.client, id)
	if err != nil {
		return err
	}
	p.requestID = answer.RequestID
	if k != server && k != volume {
		return p.verify(ctx, p.gone(k, id))
	}
	if err := p.awaitGone(ctx, k, id); err != nil || k == volume || p.broken[k.name] != "" {
		return err
	}
	return p.verify(ctx, p.portReleased(id), p.allocationReleased(id), p.hypervisorCounts(-1))
}

func (p *pass) gone(k kind, id string) check {
	return func(ctx context.Context) error {
		_, err := k.show(ctx, p.client, id)
		if notFound(err) {
			return nil
		}
		return cmp.Or(err, step.Wrong("the %s %s still exists after its deletion", k.name, id))
	}
}

// description says whose a resource is, to the people who come across it.
func (p *pass) description() string { return fmt.Sprintf("cimut run %s on %s", p.run, p.target.Name) }
