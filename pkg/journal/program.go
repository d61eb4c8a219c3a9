package journal

import (
	"context"
	_ "embed"
	"errors"
	"fmt"
	"strings"

	"cimut/pkg/remote"
)

var (
	//go:embed host/state.sh
	statePart string
	//go:embed host/containers.sh
	containersPart string
	//go:embed host/files.sh
	filesPart string
	//go:embed host/watchdog.sh
	watchdogPart string
	//go:embed host/actions.sh
	actionsPart string

	// program makes every transition on the host, under one lock.
	program = strings.Join([]string{statePart, containersPart, filesPart, watchdogPart, actionsPart}, "\n")
)

// Exit codes of the program, and of runInstalled.
const (
	exitHeld         = 10
	exitNotInstalled = 90
)

var errorOfExit = map[int]error{11: ErrOverwritten, 12: ErrLapsed, 13: ErrRevoked, 14: ErrFenced, 15: ErrGone}

const runInstalled = `[ -f "$1/host.sh" ] || exit 90; . "$1/host.sh"`

// call is one request to the program.
type call struct {
	dir, action string
	args        []string
	input       string
	urgent      bool
}

func (c call) command(script, stdin string) remote.Command {
	return remote.Command{
		Script: script, Args: append([]string{c.dir, c.action}, c.args...),
		Stdin: strings.NewReader(stdin), Root: true, Urgent: c.urgent,
	}
}

// send ships the program with the call, on standard input to keep it out of process lists and sudo's log.
func (c call) send(ctx context.Context, client *remote.Client) (facts, error) {
	stdin := fmt.Sprintf("program=%s\ninput=%s\neval \"$program\"", remote.Quote(program), remote.Quote(c.input))
	return interpret(client.Run(ctx, c.command(`eval "$(cat)"`, stdin)))
}

// run uses the copy that Acquire installed, while it is there.
func (c call) run(ctx context.Context, client *remote.Client) (facts, error) {
	result, err := client.Run(ctx, c.command(runInstalled, c.input))
	if err == nil && result.Exit == exitNotInstalled {
		return c.send(ctx, client)
	}
	return interpret(result, err)
}

func interpret(result remote.Result, err error) (facts, error) {
	if err != nil {
		return nil, err
	}
	said := parseFacts(string(result.Stdout))
	cause := strings.TrimSpace(string(result.Stderr))
	known := errorOfExit[result.Exit]
	switch {
	case result.Exit == 0:
		return said, nil
	case result.Exit == exitHeld:
		return said, &HeldError{Holder: said.holder(), Left: said.left()}
	case known != nil && cause != "":
		return said, fmt.Errorf("%w: %s", known, cause)
	case known != nil:
		return said, known
	case cause != "":
		return said, errors.New(cause)
	}
	return said, fmt.Errorf("the host's journal failed with exit code %d", result.Exit)
}
