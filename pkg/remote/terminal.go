package remote

import (
	"context"
	"fmt"
	"os"
	"strings"
	"sync"

	"golang.org/x/sync/singleflight"
	"golang.org/x/term"
)

var (
	terminal sync.Mutex // one question at a time
	asking   singleflight.Group
	answers  sync.Map // by question, so that reconnecting never asks again
)

func onTerminal() bool {
	return term.IsTerminal(int(os.Stdin.Fd())) && term.IsTerminal(int(os.Stderr.Fd()))
}

func confirm(ctx context.Context, question string) bool {
	if !onTerminal() {
		return false
	}
	answer, _ := askOnce(ctx, question, true)
	answer = strings.ToLower(strings.TrimSpace(answer))
	return answer == "yes" || answer == "y"
}

func askOnce(ctx context.Context, question string, echo bool) (string, error) {
	answer, err, _ := asking.Do(question, func() (any, error) {
		if known, ok := answers.Load(question); ok {
			return known, nil
		}
		typed, err := ask(ctx, question, echo)
		if err == nil {
			answers.Store(question, typed)
		}
		return typed, err
	})
	text, _ := answer.(string)
	return text, err
}

func ask(ctx context.Context, question string, echo bool) (string, error) {
	terminal.Lock()
	defer terminal.Unlock()
	input := int(os.Stdin.Fd())
	before, err := term.GetState(input)
	if err != nil {
		return "", err
	}
	defer func() { _ = term.Restore(input, before) }() // also after Ctrl-C
	fmt.Fprint(os.Stderr, question)
	return until(ctx, func() (answer string, err error) {
		if echo {
			_, err = fmt.Fscanln(os.Stdin, &answer)
			return answer, err
		}
		typed, err := term.ReadPassword(input)
		fmt.Fprintln(os.Stderr)
		return string(typed), err
	})
}
