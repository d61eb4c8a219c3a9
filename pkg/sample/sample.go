// Package sample runs the shop, a small Python service for the demo and the tests.
//
// The api (api.py) takes orders, the store (store.py) keeps them and the stock in memory, and the worker
// (worker.py) fulfils them. All three load web.py; the api and the worker also load orders.py.
// Each listens on a loopback port of its own and answers GET /health.
// Starting any of them empties the orders and refills the stock.
//
// The api speaks JSON, with a space after each colon and comma. An error is {"error": "..."}.
//
//	GET    /items              200 {"items": [{"name": "apple", "price": 50, "stock": 100}, ...]}; also bread (250), cheese (700)
//	GET    /items/NAME         200 one item
//	POST   /orders             201 {"id": "1", "item": "apple", "quantity": 2, "total": 400, "status": "queued"}
//	                           for the body {"item": "apple", "quantity": 2}; 400, 404, or 409 without enough stock
//	PUT    /orders/ID          the same with an id of the caller's choice; 409 if it exists
//	GET    /orders/ID[?wait]   200 the order; wait blocks, for up to 30 s, until it is "fulfilled" (stock taken) or "rejected"
//	DELETE /orders/ID          200 {"id": "1", "status": "cancelled"}; gives the stock back
//	GET    /refunds/ID?days=N  200 {"refund": 100}; for code that a workload leaves out
//	POST   /reset              200 no orders and full stock; as a first step it undoes a fault's damage without a restart
//	GET    /slow?ms=N          200 after N milliseconds
package sample

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"time"

	"cimut/pkg/campaign"
	"cimut/pkg/remote"
)

const startTimeout = 30 * time.Second

// names are the services, in the order that they start.
var names = []string{"store", "worker", "api"}

// Shop is an installed and running shop.
type Shop struct {
	// Root holds the Python sources.
	Root string
	// Ctl is the script `ctl start|stop|restart SERVICE`. It does not wait until the service is ready.
	Ctl string
	// RunDir holds SERVICE.pid, and LogDir SERVICE.log.
	RunDir, LogDir string
	// URL is the api's, without a slash at the end.
	URL string
	// Ports are the services', the same across restarts.
	Ports map[string]int
}

// Start installs the shop under dir, in place of any earlier one, and returns when all of it answers.
func Start(ctx context.Context, dir string) (*Shop, error) {
	dir, err := filepath.Abs(dir)
	if err != nil {
		return nil, err
	}
	shop := &Shop{
		Root: filepath.Join(dir, "src"), Ctl: filepath.Join(dir, "ctl"),
		RunDir: filepath.Join(dir, "run"), LogDir: filepath.Join(dir, "log"),
	}
	if err := shop.install(); err != nil {
		return nil, fmt.Errorf("install the sample service: %w", err)
	}
	if err := errors.Join(shop.control("restart"), shop.Wait(ctx)); err != nil {
		return nil, errors.Join(err, shop.Stop())
	}
	return shop, nil
}

// Stop ends the services, and leaves the files.
func (s *Shop) Stop() error { return s.control("stop") }

// Services describes the shop for a campaign, as the module "shop".
func (s *Shop) Services() campaign.Services {
	return campaign.Services{
		Manager: "command",
		Modules: map[string][]string{"shop": {"api", "worker", "store"}},
		Commands: campaign.ServiceCommands{
			Restart: remote.Quote(s.Ctl) + " restart {service}",
			PID:     "cat " + remote.Quote(s.RunDir) + "/{service}.pid",
		},
	}
}

// Wait returns when every service answers.
func (s *Shop) Wait(ctx context.Context) error {
	ctx, cancel := context.WithTimeout(ctx, startTimeout)
	defer cancel()
	for _, name := range names {
		for !s.answers(ctx, name) {
			select {
			case <-time.After(5 * time.Millisecond):
			case <-ctx.Done():
				return fmt.Errorf("the sample's %s does not answer (see %s): %w", name, filepath.Join(s.LogDir, name+".log"), ctx.Err())
			}
		}
	}
	return nil
}

func (s *Shop) answers(ctx context.Context, name string) bool {
	request, err := http.NewRequestWithContext(ctx, http.MethodGet, s.urlOf(name)+"/health", nil)
	if err != nil {
		return false
	}
	response, err := http.DefaultClient.Do(request)
	if err != nil {
		return false
	}
	response.Body.Close()
	return response.StatusCode == http.StatusOK
}

func (s *Shop) urlOf(name string) string { return fmt.Sprintf("http://127.0.0.1:%d", s.Ports[name]) }

func (s *Shop) control(action string) error {
	var failures []error
	for _, name := range names {
		// Through sh, because a file that was just written may be busy for exec.
		command := exec.Command("/bin/sh", s.Ctl, action, name)
		command.Env = []string{"PATH=" + os.Getenv("PATH")}
		if output, err := command.CombinedOutput(); err != nil {
			failures = append(failures, fmt.Errorf("ctl %s %s: %w: %s", action, name, err, output))
		}
	}
	return errors.Join(failures...)
}
