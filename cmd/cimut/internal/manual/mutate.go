package manual

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"os"
	"os/user"
	"strconv"
	"strings"
	"time"

	"cimut/cmd/cimut/internal/exit"
	"cimut/pkg/fault"
	"cimut/pkg/journal"
)

// patience bounds a step that goes on after Ctrl-C.
const patience = time.Minute

// Replace returns the change that puts to in place of expect, or of the whole line if expect is empty.
// Drift is set if expect was found on another line.
func (p *Place) Replace(expect string, column int, to string) (change journal.Change, drift string, err error) {
	edit := fault.Edit{Line: p.Line, Column: column, Original: expect, Mutated: to}
	if expect == "" {
		expect = p.Text
		edit.Original, edit.Column = p.Text, 1
		if p.Text == "" {
			edit.Original, edit.Mutated = "\n", to+"\n"
		}
	}
	match, err := fault.Locate(p.content, edit)
	if err != nil {
		return change, "", fmt.Errorf("%s: %w", p, err)
	}
	content, err := fault.Apply(p.content, []fault.Splice{match.Splice})
	if err != nil {
		return change, "", fmt.Errorf("%s: %w", p, err)
	}
	if bytes.Equal(content, p.content) {
		return change, "", fmt.Errorf("%s: the new text is the same as the old", p)
	}
	return journal.Change{
		Path: p.File, Base: fault.Hash(p.content), Content: content, Line: match.Line, Old: expect, New: to,
	}, match.Drift, nil
}

// Mutate makes the change and leaves the host to undo it after duration. It adds to this person's
// earlier mutations, which then share the new deadline. Once it has begun to write, ctx no longer stops it.
func Mutate(ctx context.Context, book *journal.Journal, change journal.Change, duration time.Duration) error {
	report, err := book.Check(ctx, []string{change.Path})
	if err != nil {
		return err
	}
	if len(report.Problems) > 0 {
		return exit.With(exit.Usage, errors.New(report.Problems[0]))
	}
	if report.Holder == "" && len(report.Mutated) > 0 {
		return exit.With(exit.Dirty, fmt.Errorf("an earlier holder left the host mutated (%s)", strings.Join(report.Mutated, ", ")))
	}
	ctx, cancel := patiently(ctx)
	defer cancel()
	who := person() + " (cimut mutate)"
	hold, err := book.Acquire(ctx, journal.Terms{Holder: who, Owner: who, Deadline: duration})
	if err != nil {
		return err
	}
	if err = hold.Apply(ctx, []journal.Change{change}); err == nil {
		return nil
	}
	if hold.Inherited() {
		return exit.With(exit.Dirty, fmt.Errorf("%w; earlier mutations are still in", err))
	}
	ctx, cancel = patiently(ctx) // the edit may have used up its time
	defer cancel()
	if failure := hold.Release(ctx); failure != nil {
		return exit.With(exit.Dirty, fmt.Errorf("%w; the file may be mutated: %w", err, failure))
	}
	return err
}

func patiently(ctx context.Context) (context.Context, context.CancelFunc) {
	return context.WithTimeout(context.WithoutCancel(ctx), patience)
}

func person() string {
	name := strconv.Itoa(os.Getuid())
	if me, err := user.Current(); err == nil {
		name = me.Username
	}
	machine, _ := os.Hostname()
	return name + "@" + machine
}
