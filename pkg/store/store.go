// Package store gives every cimut command that shares a data directory one NATS server.
// Whichever process holds the directory's lock runs it; when that process ends, another takes over.
package store

import (
	"crypto/rand"
	"errors"
	"fmt"
	"io/fs"
	"net"
	"os"
	"path/filepath"
	"sync"
	"time"

	"github.com/gofrs/flock"
	"github.com/nats-io/nats-server/v2/server"
	"github.com/nats-io/nats.go"
)

const (
	startTimeout = time.Minute
	// maxPayload has room for the findings of a survey that reaches every fault a campaign may have.
	maxPayload = 8 << 20
	// maxStore replaces the server's own bound, a share of the free space, from which it would reserve each stream's
	// whole limit: on a small disk the streams could then be neither made nor opened again.
	maxStore = 1 << 60
)

// Store is one process's handle on a data directory.
type Store struct {
	dir  string
	lock *flock.Flock

	mutex  sync.Mutex
	server *server.Server
	closed bool
}

// Open prepares a data directory that only its owner can read.
func Open(dataDir string) (*Store, error) {
	dir := filepath.Join(dataDir, "nats")
	err := claimFormat(dataDir)
	if err == nil {
		err = os.MkdirAll(dir, 0o700)
	}
	if err != nil {
		return nil, fmt.Errorf("data directory: %w", err)
	}
	s := &Store{dir: dir, lock: flock.New(filepath.Join(dir, "lock"))}
	return s, s.serveIfFree()
}

// Options returns what a client needs to reach the directory's server, wherever it runs.
func (s *Store) Options() []nats.Option {
	token := func() string {
		value, _ := s.read("token") // without it the server refuses, and the client tries again
		return value
	}
	return []nats.Option{nats.SetCustomDialer(s), nats.SkipHostLookup(), nats.TokenHandler(token), nats.IgnoreAuthErrorAbort()}
}

// Dial implements nats.CustomDialer.
func (s *Store) Dial(network, _ string) (net.Conn, error) {
	if err := s.serveIfFree(); err != nil {
		return nil, err
	}
	address, err := s.read("address")
	if err != nil {
		return nil, err
	}
	return net.DialTimeout(network, address, time.Second)
}

// Close stops the server if it runs in this process.
func (s *Store) Close() error {
	s.mutex.Lock()
	defer s.mutex.Unlock()
	s.closed = true
	if s.server != nil {
		_ = os.Remove(filepath.Join(s.dir, "address")) // the next server removes it too
		s.server.Shutdown()
		s.server.WaitForShutdown()
	}
	return s.lock.Close()
}

func (s *Store) serveIfFree() error {
	s.mutex.Lock()
	defer s.mutex.Unlock()
	if s.server != nil || s.closed {
		return nil
	}
	if locked, err := s.lock.TryLock(); err != nil || !locked {
		return err
	}
	if err := s.serve(); err != nil {
		return errors.Join(fmt.Errorf("opening the store in %s: %w", s.dir, err), s.lock.Unlock())
	}
	return nil
}

func (s *Store) serve() error {
	if err := os.Remove(filepath.Join(s.dir, "address")); err != nil && !errors.Is(err, fs.ErrNotExist) {
		return err
	}
	token := rand.Text()
	if err := os.WriteFile(filepath.Join(s.dir, "token"), []byte(token), 0o600); err != nil {
		return err
	}
	embedded, err := server.NewServer(&server.Options{
		Host: "127.0.0.1", Port: server.RANDOM_PORT, Authorization: token,
		JetStream: true, JetStreamMaxStore: maxStore, StoreDir: s.dir, SyncAlways: true, MaxPayload: maxPayload,
		// The server's own signal handler would exit before the hosts are restored.
		NoSigs: true, NoLog: true,
	})
	if err != nil {
		return err
	}
	embedded.Start()
	if !embedded.ReadyForConnections(startTimeout) || !embedded.JetStreamEnabled() {
		embedded.Shutdown()
		return errors.New("NATS did not start")
	}
	s.server = embedded
	return os.WriteFile(filepath.Join(s.dir, "address"), []byte(embedded.Addr().String()), 0o600)
}

func (s *Store) read(name string) (string, error) {
	content, err := os.ReadFile(filepath.Join(s.dir, name))
	return string(content), err
}
