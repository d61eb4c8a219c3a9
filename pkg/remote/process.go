package remote

import (
	"bufio"
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"strconv"
	"strings"
	"sync/atomic"

	"cimut/pkg/display"
	"cimut/pkg/secret"
)

// maxStderr is how much of the end of a command's standard error is kept.
const maxStderr = 1 << 20

// process is a started command.
type process struct {
	*session
	client  *Client
	stdout  *bufio.Reader
	pid     atomic.Int64 // of its shell, once known
	command Command
	drained chan struct{} // closed when standard error has ended; guards the two fields below
	stderr  []byte
	refusal error         // why sudo got no password
	asked   chan struct{} // closed when sudo asks for one
}

// start returns once the command is running, with the login's own output skipped.
// The caller must stop the process.
func (c *Client) start(ctx context.Context, command Command) (*process, error) {
	line, err := command.line()
	if err != nil {
		return nil, err
	}
	s, err := c.open(ctx)
	if err != nil {
		return nil, err
	}
	p := &process{session: s, client: c, command: command, stdout: bufio.NewReader(s), drained: make(chan struct{}), asked: make(chan struct{})}
	_, err = until(ctx, func() (struct{}, error) { return struct{}{}, p.launch(ctx, line, command.Root && c.needsSudo(s.link)) })
	if err != nil {
		p.stop()
		if ctx.Err() != nil {
			err = c.unreachable(ctx, err)
		}
		return nil, err
	}
	return p, nil
}

func (c *Client) needsSudo(l *link) bool { return c.config.Sudo && l.User() != "root" }

func (p *process) launch(ctx context.Context, line string, sudo bool) error {
	// While sudo may ask for a password, it must not be sent anything else.
	mayAsk := sudo && !p.client.sudoIsFree.Load()
	prefix := "exec "
	if mayAsk {
		prefix += "env LC_ALL=C sudo -k -S -p " + sudoPrompt + " "
	} else if sudo {
		prefix += "env LC_ALL=C sudo -n "
	}
	go p.drainStderr(ctx, mayAsk)
	if err := p.exec(prefix + bootstrap); err != nil {
		return p.client.unreachable(ctx, err)
	}
	// A failed write shows as a failed read.
	if !mayAsk {
		_, _ = io.WriteString(p, line)
	}
	var banner []byte
	for {
		text, err := p.stdout.ReadSlice('\n')
		if before, found := bytes.CutSuffix(text, []byte(" "+startMark+"\n")); found {
			pid, _ := strconv.Atoi(string(before[bytes.LastIndexByte(before, ' ')+1:]))
			p.pid.Store(int64(pid))
			break
		}
		banner = tail(append(banner, text...), maxQuoted)
		if err != nil && !errors.Is(err, bufio.ErrBufferFull) {
			return p.neverStarted(ctx, sudo, banner)
		}
	}
	if mayAsk {
		select {
		case <-p.asked:
		default:
			p.client.sudoIsFree.Store(true)
		}
		_, _ = io.WriteString(p, line)
	}
	return nil
}

func (p *process) neverStarted(ctx context.Context, sudo bool, banner []byte) error {
	result, err := p.wait(ctx)
	if err != nil {
		return err
	}
	host := p.client.config.SSH
	if !sudo {
		return fmt.Errorf("%s: the login shell did not run /bin/sh: %s", host, excerpt(append(banner, result.Stderr...)))
	}
	p.client.sudoIsFree.Store(false)
	cause := p.refusal
	if cause == nil {
		cause = errors.New(excerpt(result.Stderr))
	}
	user := p.link.User()
	return fmt.Errorf("%s: %w: %w (the sudoers line `%s ALL=(root) NOPASSWD: /bin/sh` grants it, where requiretty is off)", host, ErrSudo, cause, user)
}

// drainStderr collects standard error from the start mark on, and answers sudo before it.
func (p *process) drainStderr(ctx context.Context, mayAsk bool) {
	defer close(p.drained)
	chunk := make([]byte, 4096)
	for started := false; ; {
		n, err := p.Stderr().Read(chunk)
		p.stderr = tail(append(p.stderr, chunk[:n]...), maxStderr)
		if !started {
			if _, rest, found := bytes.Cut(p.stderr, []byte(startMark+"\n")); found {
				p.stderr, started = rest, true
			} else if before, rest, found := bytes.Cut(p.stderr, []byte(sudoPrompt)); found && mayAsk {
				p.stderr = append(before, rest...)
				p.answerSudo(ctx)
			}
		}
		if err != nil {
			return
		}
	}
}

// answerSudo sends the password once, so that a wrong one counts as one failure on the host.
func (p *process) answerSudo(ctx context.Context) {
	password := sudoPassword(p.client.config, p.link.User())
	select {
	case <-p.asked:
		password.forget()
		p.refusal = errors.New("the password is wrong")
	default:
		close(p.asked)
		var value string
		if value, p.refusal = password.get(ctx); p.refusal == nil {
			_, _ = io.WriteString(p, value+"\n")
			return
		}
	}
	_ = p.CloseWrite()
}

// wait returns all but the standard output, once the command has ended.
func (p *process) wait(ctx context.Context) (Result, error) {
	<-p.closed
	<-p.drained
	if p.exit < 0 {
		return Result{}, p.client.unreachable(ctx, errLost)
	}
	return Result{Stderr: p.stderr, Exit: p.exit}, nil
}

// until returns early if ctx ends. The caller must then see to it that work ends too.
func until[T any](ctx context.Context, work func() (T, error)) (T, error) {
	var value T
	done := make(chan error, 1)
	go func() {
		var err error
		value, err = work()
		done <- err
	}()
	select {
	case err := <-done:
		return value, err
	case <-ctx.Done():
		var none T
		return none, ctx.Err()
	}
}

// maxQuoted is how much of a command's output goes into an error.
const maxQuoted = 2000

func excerpt(output []byte) string {
	return display.Tail(secret.Mask(strings.TrimSpace(string(output))), maxQuoted)
}

func tail(data []byte, size int) []byte { return data[max(0, len(data)-size):] }
