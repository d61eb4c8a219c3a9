// Package bustest gives a test a real bus of its own.
package bustest

import (
	"testing"
	"time"

	"cimut/pkg/bus"
	"cimut/pkg/store"
)

// Start returns a bus on an embedded server that ends with the test.
func Start(t testing.TB) *bus.Bus {
	t.Helper()
	return Open(t, t.TempDir(), 5*time.Second)
}

// Open returns a bus on a data directory, which other buses and processes may share.
func Open(t testing.TB, dataDir string, failover time.Duration) *bus.Bus {
	t.Helper()
	embedded, err := store.Open(dataDir)
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = embedded.Close() })
	b, err := bus.Connect(t.Context(), bus.Options{Extra: embedded.Options(), Failover: failover})
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(b.Close)
	return b
}
