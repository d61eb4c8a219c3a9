package remote_test

import (
	"errors"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"cimut/pkg/remote"
)

func connect(t testing.TB, config remote.Config) *remote.Client {
	client := remote.New(config)
	t.Cleanup(func() { client.Close() })
	return client
}

func must(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func tempFile(t testing.TB, text string) string {
	t.Helper()
	path := filepath.Join(t.TempDir(), "file")
	must(t, os.WriteFile(path, []byte(text), 0o600))
	return path
}

func prints(t testing.TB, client *remote.Client, command remote.Command, want string) {
	t.Helper()
	if got, err := client.Output(t.Context(), command); err != nil || string(got) != want {
		t.Fatalf("%s = %q, %v; want %q", command.Script, got, err, want)
	}
}

func logsIn(t testing.TB, config remote.Config) {
	t.Helper()
	prints(t, connect(t, config), remote.Command{Script: "echo in"}, "in\n")
}

func fails(t testing.TB, err, kind error, phrase string) {
	t.Helper()
	if err == nil || kind != nil && !errors.Is(err, kind) || !strings.Contains(err.Error(), phrase) {
		t.Fatalf("got %v, want %v with %q", err, kind, phrase)
	}
}

func isRefused(t testing.TB, config remote.Config, phrase string) {
	t.Helper()
	_, err := connect(t, config).Run(t.Context(), remote.Command{Script: "true"})
	fails(t, err, remote.ErrUnreachable, phrase)
}

func eventually(t testing.TB, what string, holds func() bool) {
	t.Helper()
	for deadline := time.Now().Add(20 * time.Second); !holds(); time.Sleep(5 * time.Millisecond) {
		if time.Now().After(deadline) {
			t.Fatalf("never happened: %s", what)
		}
	}
}
