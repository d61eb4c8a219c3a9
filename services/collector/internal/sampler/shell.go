package sampler

import (
	"bufio"
	"context"
	"crypto/rand"
	"fmt"
	"io"
	"time"

	"cimut/pkg/remote"
)

// answerTimeout is how long a host may take over one request before the channel counts as lost.
const answerTimeout = 30 * time.Second

// shell is one sh on a host, fed through one SSH channel. It runs only when asked,
// and ends with its standard input, so nothing is left behind when the channel goes.
type shell struct {
	input  *io.PipeWriter
	output *bufio.Scanner
	// end closes every answer.
	end   string
	close func()
}

func openShell(ctx context.Context, client *remote.Client) (*shell, error) {
	ctx, cancel := context.WithCancel(ctx)
	stdin, input := io.Pipe()
	context.AfterFunc(ctx, func() { stdin.Close() })
	stdout, err := client.Stream(ctx, remote.Command{Script: "cd /proc && exec sh", Stdin: stdin, Root: true})
	if err != nil {
		cancel()
		return nil, err
	}
	context.AfterFunc(ctx, func() { stdout.Close() })
	output := bufio.NewScanner(stdout)
	output.Buffer(nil, 16<<20)
	return &shell{input: input, output: output, end: rand.Text(), close: cancel}, nil
}

// ask runs a script and returns the lines of its standard output.
func (s *shell) ask(script string) ([]string, error) {
	defer time.AfterFunc(answerTimeout, s.close).Stop()
	if _, err := fmt.Fprintf(s.input, "{ %s\n} </dev/null 2>/dev/null; printf '\\n%s\\n'\n", script, s.end); err != nil {
		return nil, fmt.Errorf("the sampling shell ended: %w", err)
	}
	var lines []string
	for s.output.Scan() {
		if s.output.Text() == s.end {
			return lines, nil
		}
		lines = append(lines, s.output.Text())
	}
	if err := s.output.Err(); err != nil {
		return nil, fmt.Errorf("the sampling shell ended: %w", err)
	}
	return nil, fmt.Errorf("the sampling shell ended: %w", io.ErrUnexpectedEOF)
}
