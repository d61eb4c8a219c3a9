package remote

import (
	"errors"
	"strings"
)

const (
	// startMark separates what a login shell or sudo prints from the command's own output.
	startMark = "cimut-command-starts-here"
	// sudoPrompt is how sudo is told to ask for a password.
	sudoPrompt = "cimut-sudo-asks"
	// bootstrap is all that the login shell sees, and means the same to sh, csh and fish.
	// It prints its pid. The command follows as the first line of input, so it is in no process list, and a part of it never runs.
	bootstrap = `/bin/sh -c 'echo "" $$ ` + startMark + `; echo ` + startMark + ` >&2; IFS= read -r cimut_line && eval "$cimut_line"' sh`
)

// Quote makes text one word for sh.
func Quote(text string) string {
	return "'" + strings.ReplaceAll(text, "'", `'\''`) + "'"
}

// line is the command as one line for the bootstrap.
func (c Command) line() (string, error) {
	words := make([]string, len(c.Args))
	for i, arg := range c.Args {
		words[i] = Quote(arg)
	}
	text := "set -- " + strings.Join(words, " ") + "; eval " + Quote(c.Script)
	if strings.ContainsRune(text, 0) {
		return "", errors.New("a command cannot contain a NUL byte")
	}
	// Every newline is inside single quotes. A new shell's IFS ends with one.
	return `export LC_ALL=C; cimut_nl=${IFS#??}; ` + strings.ReplaceAll(text, "\n", `'"$cimut_nl"'`) + "\n", nil
}
