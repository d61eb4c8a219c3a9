package local_test

import (
	"context"
	"errors"
	"os"
	"path/filepath"
	"strings"
	"syscall"
	"testing"
	"time"

	"cimut/pkg/campaign"
	"cimut/pkg/local"
	"cimut/pkg/plan"
)

func TestTheEndOfAContextKillsTheWholeGroup(t *testing.T) {
	dir := t.TempDir()
	if err := syscall.Mkfifo(filepath.Join(dir, "pipe"), 0o600); err != nil {
		t.Fatal(err)
	}
	ctx, cancel := context.WithCancel(t.Context())
	ended := make(chan error, 1)
	go func() {
		_, err := local.Run(ctx, local.Command{Script: "sleep 600 >pipe & wait", Dir: dir})
		ended <- err
	}()
	pipe, err := os.Open(filepath.Join(dir, "pipe"))
	if err != nil {
		t.Fatal(err)
	}
	defer pipe.Close()
	cancel()
	_ = pipe.SetReadDeadline(time.Now().Add(time.Minute))
	if _, err := pipe.Read(make([]byte, 1)); errors.Is(err, os.ErrDeadlineExceeded) {
		t.Error("the command's child lives on")
	}
	if err := <-ended; !errors.Is(err, context.Canceled) {
		t.Errorf("err = %v", err)
	}
}

func TestRun(t *testing.T) {
	if _, err := local.Run(t.Context(), local.Command{Script: "sleep 600", Timeout: time.Millisecond}); !errors.Is(err, context.DeadlineExceeded) {
		t.Errorf("timeout: %v", err)
	}
	if _, err := local.Run(t.Context(), local.Command{Script: "true", Dir: filepath.Join(t.TempDir(), "gone")}); !errors.Is(err, local.ErrNotStarted) {
		t.Errorf("missing directory: %v", err)
	}
	output, err := local.Run(t.Context(), local.Command{Script: "yes | head -c 5000000; echo end"})
	if err != nil || len(output) != 1<<20 || !strings.HasSuffix(output, "end\n") {
		t.Errorf("kept %d bytes: %v", len(output), err)
	}
}

func TestHook(t *testing.T) {
	p := &plan.Plan{Run: "r1", Campaign: campaign.Campaign{
		Name: "shop", Targets: []campaign.Target{{Name: "one", Vars: map[string]string{"port": "80"}}},
	}}
	if err := local.Hook(t.Context(), p, "one", "", false); err != nil {
		t.Errorf("no script: %v", err)
	}
	if err := local.Hook(t.Context(), p, "one", "true", false); !errors.Is(err, local.ErrNotAllowed) {
		t.Errorf("without leave: %v", err)
	}
	err := local.Hook(t.Context(), p, "one", `echo "$CIMUT_CAMPAIGN $CIMUT_TARGET $CIMUT_RUN $port"; exit 2`, true)
	if err == nil || err.Error() != "exit status 2: shop one r1 80" {
		t.Errorf("err = %v", err)
	}
}
