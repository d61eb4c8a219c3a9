package main

import (
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"syscall"
	"time"

	"github.com/nats-io/nats-server/v2/server"

	"cimut/benchmark/internal/lab"
)

const loadServers, loadAtOnce = 40, 4

// cost is what creating and deleting the servers took of the load generator.
type cost struct {
	wall, cpu time.Duration
	peakKiB   int64
}

func costOf(wall time.Duration, process *os.ProcessState) cost {
	return cost{wall, process.UserTime() + process.SystemTime(), process.SysUsage().(*syscall.Rusage).Maxrss}
}

func (c cost) String() string {
	return fmt.Sprintf("%.0f s, %.2f s of CPU, %d MiB", c.wall.Seconds(), c.cpu.Seconds(), c.peakKiB>>10)
}

func (b *bench) rally(ctx context.Context) error {
	theirs, err := b.rallyLoad(ctx)
	if err != nil {
		return err
	}
	ours, err := b.workloadServiceLoad(ctx)
	if err != nil {
		return err
	}
	row(fmt.Sprintf("%d servers, %d at a time", loadServers, loadAtOnce), ours.String(), "Rally: "+theirs.String(),
		fmt.Sprintf("%.2f times as fast, on %.2f of the CPU time and %.2f of the memory",
			theirs.wall.Seconds()/ours.wall.Seconds(), ours.cpu.Seconds()/theirs.cpu.Seconds(), float64(ours.peakKiB)/float64(theirs.peakKiB)))
	return nil
}

func (b *bench) rallyLoad(ctx context.Context) (cost, error) {
	home, err := os.MkdirTemp(b.Dir, "rally")
	if err != nil {
		return cost{}, err
	}
	defer os.RemoveAll(home) // it holds the lab's password
	password, err := os.ReadFile(os.Getenv("LAB_PASSWORD_FILE"))
	if err != nil {
		return cost{}, err
	}
	for name, content := range map[string]string{
		"rally.conf": "[database]\nconnection = sqlite:///rally.sqlite\n",
		"env.json": fmt.Sprintf(`{"existing@openstack": {"auth_url": "http://%s:5000/v3", "region_name": "RegionOne", "users": [{"username": "admin",
			"password": %q, "project_name": "admin", "user_domain_name": "Default", "project_domain_name": "Default"}]}}`,
			os.Getenv("LAB_HOST"), strings.TrimSpace(string(password))),
		"task.json": fmt.Sprintf(`{"NovaServers.boot_and_delete_server": [{"args": {"flavor": {"name": "m1.small"}, "image": {"name": "^halt$"}},
			"runner": {"type": "constant", "times": %d, "concurrency": %d}, "sla": {"failure_rate": {"max": 0}}}]}`, loadServers, loadAtOnce),
	} {
		// Rally reads JSON as YAML, which has no tabs.
		if err := os.WriteFile(filepath.Join(home, name), []byte(strings.ReplaceAll(content, "\t", " ")), 0o600); err != nil {
			return cost{}, err
		}
	}
	var last cost
	for _, args := range []string{"db create", "env create --name lab --spec env.json", "task start task.json"} {
		command := lab.Command(ctx, "rally", strings.Fields("--config-file rally.conf "+args)...)
		command.Dir, command.Env = home, []string{"HOME=" + home, "PATH=" + os.Getenv("PATH")}
		if strings.HasPrefix(args, "env") {
			command.Stdout = nil // it shows the lab's password
		}
		began := time.Now()
		if err := command.Run(); err != nil {
			return cost{}, fmt.Errorf("rally %s (from the packages rally and python3-rally-openstack): %w", args, err)
		}
		last = costOf(time.Since(began), command.ProcessState)
	}
	return last, nil
}

// workloadServiceLoad runs a campaign whose only fault is never reached, so that all its loads are fault-free.
func (b *bench) workloadServiceLoad(ctx context.Context) (cost, error) {
	// The worker's cost is not kept with the campaign, so it always runs anew.
	if err := os.RemoveAll(filepath.Join(b.Dir, "load.json")); err != nil {
		return cost{}, err
	}
	token := rand.Text()
	nats, err := server.NewServer(&server.Options{
		Host: "127.0.0.1", Port: server.RANDOM_PORT, JetStream: true, StoreDir: filepath.Join(b.Dir, "nats"), Authorization: token, NoSigs: true,
	})
	if err != nil {
		return cost{}, err
	}
	nats.Start()
	defer nats.Shutdown()
	if !nats.ReadyForConnections(time.Minute) {
		return cost{}, errors.New("NATS did not start")
	}
	outside := *b.Lab
	outside.Env = []string{"NATS_URL=" + nats.ClientURL(), "NATS_TOKEN=" + token}
	working, stop := context.WithCancel(context.WithoutCancel(ctx))
	defer stop()
	worker := lab.Command(working, b.Program("cimut-workload"), "--max-clients", strconv.Itoa(loadAtOnce))
	worker.Env = append(os.Environ(), outside.Env...)
	if err := worker.Start(); err != nil {
		return cost{}, err
	}
	workload := lab.PaperWorkload(lab.Settings{"clients": loadServers, "timeout": "2m"})
	workload["openstack"].(lab.Settings)["checks"] = false // Rally makes none
	run, err := outside.Campaign(ctx, "load", lab.Settings{
		"workload": workload, "fault_free": lab.Settings{"runs": 1}, "services": lab.Watch("devstack@n-cpu"),
		"scan": lab.Settings{"paths": "nova/virt/ironic/driver.py", "functions": "_refresh_hash_ring"},
	}, "--services", "injector,restarter,collector")
	stop()
	_ = worker.Wait() // says only that it was stopped
	if err != nil {
		return cost{}, err
	}
	first, loads := run.Records[0].Shares[0], 0
	for _, record := range run.Records {
		loads += len(record.Shares)
	}
	ours := costOf(first.Ended.Sub(first.Began), worker.ProcessState)
	ours.cpu /= time.Duration(loads)
	return ours, nil
}
