// Package local runs the user's commands on this machine.
package local

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"os"
	"os/exec"
	"strings"
	"syscall"
	"time"

	"cimut/pkg/display"
	"cimut/pkg/plan"
	"cimut/pkg/secret"
)

const (
	// keptOutput is how much of the end of a command's output is kept, and quotedOutput how much an error shows.
	keptOutput   = 1 << 20
	quotedOutput = 1000
	// pipeGrace bounds the wait for output that a command's background children hold open.
	pipeGrace = 200 * time.Millisecond

	defaultHookTimeout = 10 * time.Minute
)

var (
	// ErrNotAllowed means that this process was not given leave to run a campaign's commands.
	ErrNotAllowed = errors.New("the campaign has local commands, which this worker runs only if started with --allow-commands")
	// ErrNotStarted means that the shell could not be started, so the command did nothing.
	ErrNotStarted = errors.New("cannot start the command")
)

// Command is a shell script.
type Command struct {
	Script, Dir string
	// Env is added to this process's environment.
	Env map[string]string
	// Timeout is unlimited when unset.
	Timeout time.Duration
}

// Run runs a command in a process group of its own, and kills the group on a timeout or when ctx ends.
// It returns the last MiB of standard output and error. The error quotes their end, and wraps an
// *exec.ExitError, the context's error or ErrNotStarted.
func Run(ctx context.Context, command Command) (output string, err error) {
	if command.Timeout > 0 {
		var cancel context.CancelFunc
		ctx, cancel = context.WithTimeoutCause(ctx, command.Timeout,
			fmt.Errorf("killed after %s: %w", command.Timeout, context.DeadlineExceeded))
		defer cancel()
	}
	var written tail
	process := exec.CommandContext(ctx, "/bin/sh", "-c", command.Script)
	process.Dir, process.Stdout, process.Stderr = command.Dir, &written, &written
	process.Env = process.Environ()
	for name, value := range command.Env {
		process.Env = append(process.Env, name+"="+value)
	}
	process.SysProcAttr = &syscall.SysProcAttr{Setpgid: true}
	process.Cancel = func() error { return syscall.Kill(-process.Process.Pid, syscall.SIGKILL) }
	process.WaitDelay = pipeGrace

	if _, err := os.Stat(command.Dir); command.Dir != "" && err != nil {
		return "", fmt.Errorf("%w: %w", ErrNotStarted, err)
	}
	err = process.Run()
	output = written.String()
	switch {
	case process.ProcessState != nil && process.ProcessState.Success():
		return output, nil
	case ctx.Err() != nil:
		err = context.Cause(ctx)
	case process.ProcessState == nil:
		return "", fmt.Errorf("%w: %w", ErrNotStarted, err)
	}
	if end := strings.TrimSpace(secret.Mask(output)); end != "" {
		err = fmt.Errorf("%w: %s", err, display.Tail(end, quotedOutput))
	}
	return output, err
}

// Hook runs one of a campaign's hooks for a target. An empty script does nothing.
func Hook(ctx context.Context, p *plan.Plan, target, script string, allowed bool) error {
	if script == "" {
		return nil
	}
	if !allowed {
		return ErrNotAllowed
	}
	_, err := Run(ctx, Command{
		Script: script, Dir: p.Campaign.Dir, Env: Environment(p, target),
		Timeout: p.Campaign.Hooks.Timeout.Or(defaultHookTimeout),
	})
	return err
}

// Environment returns the variables that every command of a campaign gets.
func Environment(p *plan.Plan, target string) map[string]string {
	env := map[string]string{"CIMUT_CAMPAIGN": p.Campaign.Name, "CIMUT_TARGET": target, "CIMUT_RUN": p.Run}
	maps.Copy(env, p.Target(target).Vars)
	return env
}

// tail keeps the end of what is written to it.
type tail struct{ kept []byte }

func (t *tail) Write(data []byte) (int, error) {
	t.kept = append(t.kept, data...)
	if len(t.kept) > 2*keptOutput {
		t.kept = append(t.kept[:0], t.kept[len(t.kept)-keptOutput:]...)
	}
	return len(data), nil
}

func (t *tail) String() string { return string(t.kept[max(0, len(t.kept)-keptOutput):]) }
