package store

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/nats-io/nats.go"
	"github.com/nats-io/nats.go/jetstream"
)

func TestADirectoryOfAnotherFormatIsRefusedUntouched(t *testing.T) {
	dir := t.TempDir()
	if err := os.WriteFile(filepath.Join(dir, formatFile), []byte("2\n"), 0o600); err != nil {
		t.Fatal(err)
	}
	_, err := Open(dir)
	if entries, _ := os.ReadDir(dir); err == nil || !strings.Contains(err.Error(), `format "2"`) || len(entries) != 1 {
		t.Errorf("got %v, and the entries %v", err, entries)
	}
}

func TestANewDirectoryIsMarkedAndNeedsNoRoomInAdvance(t *testing.T) {
	dir := filepath.Join(t.TempDir(), "new")
	s, err := Open(dir)
	if err != nil {
		t.Fatal(err)
	}
	defer s.Close()
	if mark, err := os.ReadFile(filepath.Join(dir, formatFile)); string(mark) != "1\n" {
		t.Errorf("the mark is %q: %v", mark, err)
	}
	connection, err := nats.Connect("", s.Options()...)
	if err != nil {
		t.Fatal(err)
	}
	defer connection.Close()
	streams, _ := jetstream.New(connection)
	const moreThanAnyDisk = 1 << 55
	if _, err := streams.CreateStream(t.Context(), jetstream.StreamConfig{Name: "BOUNDED", MaxBytes: moreThanAnyDisk}); err != nil {
		t.Error(err)
	}
}
