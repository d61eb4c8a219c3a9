package remote

import (
	"context"
	"errors"
	"fmt"
	"io"
	"sync"
)

// MaxBytes is the most that Run, Output and ReadFile return.
const MaxBytes = 256 << 20

// ErrSudo means that sudo did not let a command run.
var ErrSudo = errors.New("sudo refused")

// Command is a script to run on the host.
type Command struct {
	// Script is run by /bin/sh with LC_ALL=C.
	Script string
	// Args become $1 and so on.
	Args  []string
	Stdin io.Reader
	// Root runs it through sudo if Config.Sudo is set, and otherwise as the login user.
	Root bool
	// Urgent uses the channels kept for restoring.
	Urgent bool
}

// Result is what a command left. Death by a signal is an Exit of 128 plus its number.
type Result struct {
	Stdout, Stderr []byte
	Exit           int
}

// Run runs a command to its end. A non-zero exit is no error. If ctx ends first, the command is sent SIGTERM.
func (c *Client) Run(ctx context.Context, command Command) (Result, error) {
	channels := c.ordinary
	if command.Urgent {
		channels = c.urgent
	}
	if err := channels.Acquire(ctx, 1); err != nil {
		return Result{}, c.unreachable(ctx, err)
	}
	defer channels.Release(1)
	p, err := c.start(ctx, command)
	if err != nil {
		return Result{}, err
	}
	defer p.stop()
	inputFailed := p.feed(command.Stdin)
	result, err := until(ctx, func() (Result, error) {
		stdout, _ := io.ReadAll(io.LimitReader(p.stdout, MaxBytes+1)) // wait reports a loss
		if len(stdout) > MaxBytes {
			return Result{}, fmt.Errorf("%s: a command printed more than %d MiB", c.config.SSH, MaxBytes>>20)
		}
		result, err := p.wait(ctx)
		result.Stdout = stdout
		return result, err
	})
	select {
	case err = <-inputFailed:
	default:
		if err != nil && ctx.Err() != nil {
			err = c.unreachable(ctx, err)
		}
	}
	return result, err
}

// Output returns a command's standard output. A non-zero exit is an error that quotes its standard error.
func (c *Client) Output(ctx context.Context, command Command) ([]byte, error) {
	result, err := c.Run(ctx, command)
	if err == nil {
		err = c.failure(result)
	}
	return result.Stdout, err
}

func (c *Client) failure(result Result) error {
	if result.Exit == 0 {
		return nil
	}
	return fmt.Errorf("%s: exit status %d: %s", c.config.SSH, result.Exit, excerpt(result.Stderr))
}

// Stream returns the standard output of a long-running command, which ends with Close or with ctx.
// Read gives io.EOF only after an exit status of zero. A stream takes none of the channels that Run waits for.
func (c *Client) Stream(ctx context.Context, command Command) (io.ReadCloser, error) {
	p, err := c.start(ctx, command)
	if err != nil {
		return nil, err
	}
	p.feed(command.Stdin)
	reader, writer := io.Pipe()
	stop := sync.OnceFunc(p.stop)
	detach := context.AfterFunc(ctx, func() {
		writer.CloseWithError(ctx.Err())
		stop()
	})
	go func() {
		defer stop()
		defer detach()
		if _, err := io.Copy(writer, p.stdout); errors.Is(err, io.ErrClosedPipe) {
			return
		}
		result, err := p.wait(ctx)
		if err == nil {
			err = c.failure(result)
		}
		writer.CloseWithError(err)
	}()
	return stream{reader, stop}, nil
}

type stream struct {
	*io.PipeReader
	stop func()
}

func (s stream) Close() error {
	s.stop()
	return s.PipeReader.Close()
}

// feed sends the command its input. Input that cannot be read is reported, and the command is told to end.
func (p *process) feed(input io.Reader) <-chan error {
	failed := make(chan error, 1)
	go func() {
		defer func() { _ = p.CloseWrite() }()
		if input == nil {
			return
		}
		if _, err := io.Copy(p, watchedReader{input, failed}); err != nil && len(failed) > 0 {
			_, _ = p.SendRequest("signal", false, wireString("TERM"))
		}
	}()
	return failed
}

type watchedReader struct {
	io.Reader
	failed chan<- error
}

func (w watchedReader) Read(buffer []byte) (int, error) {
	n, err := w.Reader.Read(buffer)
	if err != nil && !errors.Is(err, io.EOF) {
		w.failed <- fmt.Errorf("read a command's input: %w", err)
	}
	return n, err
}
