package journal

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path"
	"strings"
	"sync/atomic"

	"github.com/pkg/sftp"

	"cimut/pkg/fault"
	"cimut/pkg/remote"
)

// Change replaces the content of one file.
type Change struct {
	// Path is absolute, and may be a symbolic link. Or it is a container.Address, with a real path.
	Path string
	// Base is the SHA-256 that the file must have.
	Base    string
	Content []byte
	// Line, Old and New describe the change in the host's history.
	Line     int
	Old, New string
}

// Hold is the right to change a host. It is safe for concurrent use.
// Once it has ended, its methods return ErrLapsed, ErrRevoked or ErrFenced and change nothing.
type Hold struct {
	client             *remote.Client
	dir, token, holder string
	inherited          bool
	uploads            atomic.Int64
}

// Inherited reports whether Acquire found open mutations or an owed restart.
func (h *Hold) Inherited() bool { return h.inherited }

// Renew moves the deadline forward, and starts the watchdog again if it has died.
func (h *Hold) Renew(ctx context.Context) error { return h.ask(ctx, "renew") }

// Intact checks that every file is still mutated as it was left. If not, the error is ErrOverwritten or ErrGone.
func (h *Hold) Intact(ctx context.Context) error { return h.ask(ctx, "intact") }

// Restore zeroes the switch and puts back every file, a previous holder's too. A restart stays owed until Settle.
func (h *Hold) Restore(ctx context.Context) error { return h.ask(ctx, "undo") }

// Settle records that the services were restarted. While a file is mutated, a restart stays owed.
func (h *Hold) Settle(ctx context.Context) error { return h.ask(ctx, "settle") }

// Release restores, restarts the services if that is owed, and leaves nothing running.
// Releasing a hold that has lapsed or was revoked is no error.
func (h *Hold) Release(ctx context.Context) error { return h.ask(ctx, "release") }

// Run runs the script of a command, as Command.Root and with no input, under the journal's lock and only while the hold stands.
func (h *Hold) Run(ctx context.Context, command remote.Command) error {
	args := append([]string{h.token, command.Script}, command.Args...)
	_, err := call{dir: h.dir, action: "run", args: args, urgent: command.Urgent}.run(ctx, h.client)
	return err
}

func (h *Hold) ask(ctx context.Context, action string) error {
	_, err := call{dir: h.dir, action: action, args: []string{h.token}, urgent: true}.run(ctx, h.client)
	return err
}

// Apply makes all the changes or none. A file that is already mutated can be changed again, with
// its present hash as Base. If the connection is lost the outcome is unknown, and Restore undoes either.
func (h *Hold) Apply(ctx context.Context, changes []Change) error {
	if len(changes) == 0 {
		return nil
	}
	for _, change := range changes {
		if err := checkPath(change.Path); err != nil {
			return err
		}
		if len(change.Base) != 64 || strings.Trim(change.Base, "0123456789abcdef") != "" {
			return fmt.Errorf("%s: %q is not a SHA-256", change.Path, change.Base)
		}
	}
	apply := call{dir: h.dir, action: "apply", args: []string{h.token}}
	for _, change := range changes {
		name, err := h.upload(ctx, change.Content)
		if err != nil {
			return fmt.Errorf("uploading %s to %s: %w", change.Path, h.dir, err)
		}
		apply.args = append(apply.args, name, change.Base, fault.Hash(change.Content), change.Path)
		apply.input += describe(h.holder, change) + "\n"
	}
	_, err := apply.run(ctx, h.client)
	return err
}

// upload writes into the state directory, so a broken or stale upload never comes near a source file.
func (h *Hold) upload(ctx context.Context, content []byte) (name string, err error) {
	name = fmt.Sprintf("%s-%d", h.token, h.uploads.Add(1))
	return name, h.client.SFTP(ctx, func(files *sftp.Client) error {
		place := path.Join(h.dir, "private/upload", name)
		file, err := files.OpenFile(place, os.O_WRONLY|os.O_CREATE|os.O_TRUNC)
		if err != nil {
			return err
		}
		_, err = file.Write(content)
		if err = errors.Join(err, file.Close()); err != nil {
			_ = files.Remove(place) // the next restore removes it otherwise
			return fmt.Errorf("%w (is the disk full?)", err)
		}
		return nil
	})
}
