package main

import (
	"context"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/gofrs/flock"

	"cimut/cmd/cimut/internal/exit"
	"cimut/pkg/evidence"
)

func TestAStoreThatDoesNotAnswerIsNamedByItsDirectory(t *testing.T) {
	t.Setenv("NATS_URL", "")
	dataDir := t.TempDir()
	if err := os.Mkdir(filepath.Join(dataDir, "nats"), 0o700); err != nil {
		t.Fatal(err)
	}
	holder := flock.New(filepath.Join(dataDir, "nats", "lock"))
	if err := holder.Lock(); err != nil {
		t.Fatal(err)
	}
	defer holder.Close()
	ctx, cancel := context.WithTimeout(t.Context(), 200*time.Millisecond)
	defer cancel()
	err := execute(ctx, []string{"status", "--data-dir", dataDir})
	if err == nil || !strings.HasPrefix(err.Error(), "the store in "+dataDir) || !strings.Contains(err.Error(), "another cimut process") {
		t.Errorf("got %v", err)
	}
}

func TestAnEmptyNameDoesNotMeanTheLatestCampaign(t *testing.T) {
	t.Setenv("NATS_URL", "")
	dataDir := t.TempDir()
	storeOneResult(t, dataDir, "shop", evidence.OK)
	for _, command := range []string{"delete", "cancel", "report"} {
		err := execute(t.Context(), []string{command, "", "--data-dir", dataDir})
		if exit.Of(err) != exit.Usage || !strings.Contains(err.Error(), "name is empty") {
			t.Errorf("%s: got %v", command, err)
		}
	}
}
