// Package journal is everything cimut keeps and changes on a host: who holds it, the mutated
// files and their originals, and the deadline at which the host restores itself.
// The work is done on the host, by the shell program in host/.
package journal

import (
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"maps"
	"math"
	"path"
	"slices"
	"strconv"
	"strings"
	"sync/atomic"
	"time"

	"cimut/pkg/container"
	"cimut/pkg/display"
	"cimut/pkg/fault"
	"cimut/pkg/remote"
)

// Why a hold could not do what it was asked.
var (
	ErrOverwritten = errors.New("someone else changed the file")
	ErrGone        = errors.New("someone else put the original file back")
	ErrLapsed      = errors.New("the hold was not renewed in time, and the host restored itself")
	ErrRevoked     = errors.New("the hold was ended, by `cimut restore` or by its holder")
	ErrFenced      = errors.New("a newer process of the same owner has taken over the host")
)

// MaxDeadline is the longest that a host waits for a renewal.
const MaxDeadline = 366 * 24 * time.Hour

// HeldError says that someone else holds the host.
type HeldError struct {
	Holder string
	// Left is how long the hold lasts if it is not renewed.
	Left time.Duration
}

func (e *HeldError) Error() string {
	return fmt.Sprintf("the host is held by %s (for %s more, unless renewed); wait, or end that hold with `cimut restore`", e.Holder, e.Left)
}

// Terms say who takes a host and what it does when they vanish.
type Terms struct {
	// Holder is shown to others.
	Holder string
	// The same Owner takes a hold over, and fences the previous one.
	Owner string
	// Deadline is how long the host waits for a renewal. It is rounded up to whole seconds.
	Deadline time.Duration
	// RestartScript is run by sh, as remote.Command.Root, when the host restores itself.
	RestartScript string
}

// Journal is the state that cimut keeps on one host.
type Journal struct {
	client   *remote.Client
	stateDir string
	resolved atomic.Pointer[string]
}

// Open makes no connection. An empty stateDir means the standard place, and only then
// is the deadline installed with systemd or cron.
func Open(client *remote.Client, stateDir string) *Journal {
	if stateDir != "" {
		stateDir = path.Clean(stateDir)
	}
	return &Journal{client: client, stateDir: stateDir}
}

// Dir returns the state directory with its links resolved, if it can be trusted. It need not exist yet.
func (j *Journal) Dir(ctx context.Context) (string, error) {
	if dir := j.resolved.Load(); dir != nil {
		return *dir, nil
	}
	said, err := call{dir: j.stateDir, action: "resolve"}.send(ctx, j.client)
	if err != nil {
		return "", err
	}
	dir := said.first("dir")
	j.resolved.Store(&dir)
	return dir, nil
}

// Acquire takes the host and arms its deadline. It changes no source file.
// If someone else holds the host, the error is a *HeldError.
func (j *Journal) Acquire(ctx context.Context, terms Terms) (*Hold, error) {
	if terms.Owner == "" {
		return nil, errors.New("a hold needs an owner")
	}
	if terms.Deadline <= 0 || terms.Deadline > MaxDeadline {
		return nil, fmt.Errorf("the deadline %s is not between 1s and %s", terms.Deadline, MaxDeadline)
	}
	hold := &Hold{client: j.client, token: rand.Text()[:16], holder: display.Line(terms.Holder)}
	seconds := strconv.Itoa(int(math.Ceil(terms.Deadline.Seconds())))
	said, err := call{
		dir: j.stateDir, action: "acquire", input: terms.RestartScript, urgent: true,
		args: []string{hold.token, seconds, fault.Hash([]byte(terms.Owner)), hold.holder},
	}.send(ctx, j.client)
	if err != nil {
		return nil, err
	}
	hold.dir, hold.inherited = said.first("dir"), said.has("owed")
	return hold, nil
}

// Report is what Check found.
type Report struct {
	Dir string
	// Holder is empty if the host is free.
	Holder string
	// Mutated lists the files with an open mutation.
	Mutated     []string
	RestartOwed bool
	// Problems says why the state directory or a file cannot be written, and what to do.
	Problems []string
	// AfterReboot is what keeps the deadline across a reboot: "systemd", "cron", or "" for nothing.
	AfterReboot string
}

// Check says whether paths could be mutated. It changes nothing.
func (j *Journal) Check(ctx context.Context, paths []string) (Report, error) {
	for _, file := range paths {
		if err := checkPath(file); err != nil {
			return Report{}, err
		}
	}
	said, err := call{dir: j.stateDir, action: "check", input: strings.Join(paths, "\n")}.send(ctx, j.client)
	if err != nil {
		return Report{}, err
	}
	return Report{
		Dir: said.first("dir"), Holder: said.holder(), Mutated: slices.Sorted(maps.Values(said.open())),
		RestartOwed: said.has("owed"), Problems: said.all("problem"), AfterReboot: said.first("boot"),
	}, nil
}

func checkPath(file string) error {
	if _, inside := container.ParseAddress(file); !inside && !path.IsAbs(file) || strings.ContainsAny(file, "\n\x00") {
		return fmt.Errorf("%q is not an absolute path on one line", file)
	}
	return nil
}
