package remote

import (
	"context"
	"fmt"
	"strings"

	"golang.org/x/crypto/ssh"
)

// authMethods offers keys, then the password in both ways that servers ask for one.
func (l *login) authMethods(ctx context.Context) ([]ssh.AuthMethod, error) {
	signers, err := l.signers(ctx)
	if err != nil {
		return nil, err
	}
	methods := []ssh.AuthMethod{ssh.PublicKeys(signers...)}
	password := loginPassword(l.config, l.user)
	password.batch = l.batch()
	if password.configured() {
		if _, err := password.get(ctx); err != nil {
			return nil, err
		}
	} else if !password.askable() {
		l.notes = append(l.notes, "there is no terminal to ask for a password: set identity_file, password_file or password_env")
		return methods, nil
	}
	sent := false
	give := func() (string, error) {
		defer l.unhurried()()
		if !sent {
			l.offered, sent = append(l.offered, "a password"), true
			l.password = &password
		}
		return password.get(ctx)
	}
	answer := func(_, _ string, questions []string, echoed []bool) ([]string, error) {
		answers := make([]string, len(questions))
		for i, question := range questions {
			var err error
			if !echoed[i] && (!sent || strings.Contains(strings.ToLower(question), "password")) {
				answers[i], err = give()
			} else if password.askable() {
				resume := l.unhurried()
				answers[i], err = ask(ctx, fmt.Sprintf("%s asks %q ", l.config.SSH, question), echoed[i])
				resume()
			} else {
				err = fmt.Errorf("the host asks %q, and there is no terminal to answer on", question)
			}
			if err != nil {
				return nil, err
			}
		}
		return answers, nil
	}
	return append(methods, ssh.PasswordCallback(give), ssh.KeyboardInteractive(answer)), nil
}

func (l *login) batch() bool { return l.settings.is("batchmode", "yes") }
