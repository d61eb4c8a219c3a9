package signs

import (
	"context"
	"sync"

	"cimut/pkg/cloud"
	"cimut/pkg/plan"
	"cimut/pkg/remote"
)

// Logins keeps a cloud login for each target from one restart to the next. The zero value is usable.
type Logins struct {
	// byTarget maps a loginKey to a login, so a campaign's new run replaces its old one.
	byTarget sync.Map
}

type loginKey struct{ campaign, target string }

type login struct {
	run    string
	client *cloud.Client
}

func (l *Logins) get(ctx context.Context, p *plan.Plan, target string, via *remote.Client) (*cloud.Client, error) {
	key := loginKey{p.Campaign.Name, target}
	if kept, found := l.byTarget.Load(key); found && kept.(login).run == p.Run {
		return kept.(login).client, nil
	}
	l.Forget(p, target)
	client, err := cloud.Connect(ctx, p.Target(target), via)
	if err != nil {
		return nil, err
	}
	l.byTarget.Store(key, login{p.Run, client})
	return client, nil
}

// Forget drops a target's login, and with it the catalog.
func (l *Logins) Forget(p *plan.Plan, target string) {
	if kept, found := l.byTarget.LoadAndDelete(loginKey{p.Campaign.Name, target}); found {
		kept.(login).client.Close()
	}
}

// Close drops the logins' connections.
func (l *Logins) Close() {
	for _, kept := range l.byTarget.Range {
		kept.(login).client.Close()
	}
}
