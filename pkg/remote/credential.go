package remote

import (
	"context"
	"errors"
	"fmt"
	"os"
	"strings"

	"cimut/pkg/secret"
	"cimut/pkg/textfile"
)

// credential says where a password or passphrase comes from: a file, a variable, or else the terminal.
type credential struct {
	file, variable string
	prompt         string
	missing        string // the error when there is no way to get it
	batch          bool
}

func loginPassword(config Config, user string) credential {
	host := config.SSH[strings.LastIndex(config.SSH, "@")+1:]
	return credential{
		file: config.PasswordFile, variable: config.PasswordEnv, prompt: fmt.Sprintf("Password of %s@%s: ", user, host),
		missing: "a password is required, and there is no terminal to ask on: set password_file or password_env",
	}
}

func sudoPassword(config Config, user string) credential {
	if config.SudoPasswordFile != "" {
		return credential{file: config.SudoPasswordFile}
	}
	return loginPassword(config, user)
}

func (c credential) configured() bool { return c.file != "" || c.variable != "" }

func (c credential) askable() bool { return !c.batch && onTerminal() }

// get reads the value anew each time, so that it can be changed during a campaign.
func (c credential) get(ctx context.Context) (value string, err error) {
	switch {
	case c.file != "":
		text, err := textfile.Read(ExpandHome(c.file), 1<<20)
		if err != nil {
			return "", fmt.Errorf("read the password: %w", err)
		}
		value, _, _ = strings.Cut(string(text), "\n")
		if value = strings.TrimSuffix(value, "\r"); value == "" {
			return "", fmt.Errorf("%s has no password on its first line", c.file)
		}
	case c.variable != "":
		if value = os.Getenv(c.variable); value == "" || strings.Contains(value, "\n") {
			return "", fmt.Errorf("the variable %s must hold a password, on one line", c.variable)
		}
	case c.askable():
		if value, err = askOnce(ctx, c.prompt, false); err != nil {
			return "", err
		}
	default:
		return "", errors.New(c.missing)
	}
	secret.Register(value)
	return value, nil
}

// forget drops a typed value that turned out to be wrong.
func (c credential) forget() { answers.Delete(c.prompt) }
