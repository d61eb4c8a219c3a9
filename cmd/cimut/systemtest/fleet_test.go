//go:build integration

package systemtest

import (
	"fmt"
	"net"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"testing"

	"cimut/pkg/campaign"
	"cimut/pkg/sample"
	"cimut/pkg/testkit/sshd"
)

var serviceNames = []string{"injector", "restarter", "workload", "collector"}

func init() {
	programs = append(programs, "github.com/nats-io/nats-server/v2")
	for _, name := range serviceNames {
		programs = append(programs, fmt.Sprintf("cimut/services/%s/cmd/cimut-%s", name, name))
	}
}

// setting reads a number from the environment, with which a long form of a test is asked for.
func setting(name string, usual int) int {
	if value := os.Getenv(name); value != "" {
		return must(strconv.Atoi(value))
	}
	return usual
}

func freeAddress() string {
	listener := must(net.Listen("tcp", "127.0.0.1:0"))
	defer listener.Close()
	return listener.Addr().String()
}

// newOpenSSHStage puts a shop behind OpenSSH.
func newOpenSSHStage(t *testing.T, options sshd.Options) (*stage, *sshd.Host) {
	host := sshd.Start(t, options)
	shop := must(sample.Start(t.Context(), filepath.Join(host.Dir, "shop")))
	t.Cleanup(func() { check(t, shop.Stop()) })
	return stageOn(t, shop, campaign.Target{
		Name: "shop", Vars: map[string]string{"shop": shop.URL},
		Hosts: []campaign.Host{{Name: "node", Config: host.Config()}},
	}), host
}

// useNATS starts a nats-server, or a cluster, that wants a password, and makes the user's commands use it.
func (u *user) useNATS(nodes int, failover string) (servers []*process) {
	u.Setenv("NATS_USER", "cimut")
	u.Setenv("NATS_PASSWORD", "n4ts-pl4nted-s3cret")
	var clients, routes []string
	for range nodes {
		clients, routes = append(clients, freeAddress()), append(routes, freeAddress())
	}
	for i := range nodes {
		dir := filepath.Join(u.dataDir, fmt.Sprint("node", i))
		config := fmt.Sprintf(`server_name: n%d, listen: %q, jetstream: {store_dir: %q, sync_interval: always}
			authorization: {user: cimut, password: %q}`, i, clients[i], dir, os.Getenv("NATS_PASSWORD"))
		if nodes > 1 {
			config += fmt.Sprintf("\ncluster: {name: test, listen: %q, routes: [nats://%s]}", routes[i], strings.Join(routes, ", nats://"))
		}
		path := filepath.Join(u.TempDir(), "nats.conf")
		check(u.T, os.WriteFile(path, []byte(config), 0o600))
		servers = append(servers, launch(u.T, "nats-server", "-c", path))
	}
	u.flags = []string{"--nats", "nats://" + strings.Join(clients, ",nats://"), "--failover", failover}
	return servers
}

// service starts one service as a process of its own, and waits until it has reached NATS.
func (u *user) service(name string, flags ...string) *process {
	p := launch(u.T, "cimut-"+name, append(flags, u.flags...)...)
	eventually(u.T, name+" has started", func() bool { return strings.Contains(p.stderr.String(), `"started"`) })
	return p
}

func (u *user) services() (all []*process) {
	for _, name := range serviceNames {
		all = append(all, u.service(name))
	}
	return all
}
