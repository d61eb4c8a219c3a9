package journal

import (
	"context"
	"errors"
	"fmt"

	"cimut/pkg/remote"
)

// ErrCutOff means that the host was reached and has a journal, but the connection did not last.
var ErrCutOff = errors.New("the restore may be incomplete")

// Revocation is what Revoke did.
type Revocation struct {
	// Holders lost their hold.
	Holders []string
	// Restored files have their original content; Kept ones have someone else's.
	Restored, Kept []string
	Restarted      bool
}

// Revoke ends every hold on the host, restores every file and runs the restarts that are owed.
// With no state directory given, it covers root's journal and those of all users it can act for.
// With keepChanged, a file that someone else has changed is accepted as it is and its backup dropped.
// The Revocation is valid even with an error.
func (j *Journal) Revoke(ctx context.Context, keepChanged bool) (Revocation, error) {
	var done Revocation
	dirs, err := j.places(ctx)
	for _, dir := range dirs {
		restore := call{dir: dir, action: "restore", urgent: true}
		if keepChanged {
			restore.args = []string{"keep-changed"}
		}
		said, failure := restore.send(ctx, j.client)
		if errors.Is(failure, remote.ErrUnreachable) {
			failure = fmt.Errorf("%w: %w", ErrCutOff, failure)
		}
		err = errors.Join(err, failure)
		if said.has("holder") {
			done.Holders = append(done.Holders, said.holder())
		}
		done.Restored = append(append(done.Restored, said.all(string(Revoked))...), said.all(string(Reverted))...)
		done.Kept = append(done.Kept, said.all(string(Overwritten))...)
		done.Restarted = done.Restarted || said.has("restarted")
	}
	return done, err
}

// places lists the state directories that exist.
func (j *Journal) places(ctx context.Context) ([]string, error) {
	said, err := call{dir: j.stateDir, action: "places", urgent: true}.send(ctx, j.client)
	return said.all("dir"), err
}
