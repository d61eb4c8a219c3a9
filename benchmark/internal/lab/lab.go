// Package lab drives the OpenStack of deploy/lab, and runs campaigns on it with the built programs.
package lab

import (
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"syscall"

	"cimut/pkg/remote"
)

// Lab is the lab that the environment names. Dir holds the programs, and all that they write.
type Lab struct {
	Dir   string
	Login remote.Config
	// Env adds to the environment of cimut's commands.
	Env []string
}

// Open builds the programs into dir. It must run in the repository's root.
func Open(ctx context.Context, dir string) (*Lab, error) {
	if os.Getenv("LAB_HOST") == "" {
		return nil, errors.New(`the benchmark needs the lab: eval "$(deploy/lab/lab up)"`)
	}
	dir, err := filepath.Abs(dir)
	if err != nil {
		return nil, err
	}
	l := &Lab{Dir: dir, Login: remote.Config{
		SSH: os.ExpandEnv("$LAB_USER@$LAB_HOST"), IdentityFile: os.Getenv("LAB_KEY"), KnownHosts: os.Getenv("LAB_KNOWN_HOSTS"), SSHConfig: os.DevNull,
	}}
	if err := Command(ctx, "go", "build", "-o", l.Program("")+"/", "./cmd/cimut", "./services/workload/cmd/...").Run(); err != nil {
		return nil, fmt.Errorf("build the programs: %w", err)
	}
	return l, nil
}

// Program returns the path of a built program.
func (l *Lab) Program(name string) string { return filepath.Join(l.Dir, "bin", name) }

// Reset discards whatever has been done to the lab, even after ctx has ended.
func (l *Lab) Reset(ctx context.Context) error {
	if err := Command(context.WithoutCancel(ctx), "deploy/lab/lab", "reset").Run(); err != nil {
		return fmt.Errorf("reset the lab: %w", err)
	}
	return nil
}

// Command prepares a program that writes to standard error, and is asked to stop when ctx ends.
func Command(ctx context.Context, program string, args ...string) *exec.Cmd {
	command := exec.CommandContext(ctx, program, args...)
	command.Stdout, command.Stderr = os.Stderr, os.Stderr
	// A group of its own keeps Ctrl-C from reaching cimut twice, which would skip its proof of health.
	command.SysProcAttr = &syscall.SysProcAttr{Setpgid: true}
	command.Cancel = func() error { return command.Process.Signal(syscall.SIGTERM) }
	return command
}
