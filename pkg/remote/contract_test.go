package remote_test

import (
	"bufio"
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"testing/iotest"

	"golang.org/x/sync/errgroup"

	"cimut/pkg/remote"
)

// server is what the loopback server and OpenSSH have in common.
type server interface {
	Config() remote.Config
	Cut()
}

// contract holds for both of them.
var contract = map[string]func(*testing.T, server, *remote.Client){
	"result": func(t *testing.T, _ server, client *remote.Client) {
		command := remote.Command{Script: "cat\necho $LC_ALL $# >&2\nexit 3", Stdin: strings.NewReader("a\x00b")}
		result, err := client.Run(t.Context(), command)
		if err != nil || string(result.Stdout) != "a\x00b" || string(result.Stderr) != "C 0\n" || result.Exit != 3 {
			t.Fatalf("%+v, %v", result, err)
		}
		_, err = client.Output(t.Context(), remote.Command{Script: "echo broken >&2; kill -9 $$"})
		fails(t, err, nil, "exit status 137: broken")
		_, err = client.Run(t.Context(), remote.Command{Script: "cat", Stdin: iotest.ErrReader(fs.ErrClosed)})
		fails(t, err, fs.ErrClosed, "input")
	},
	"large": func(t *testing.T, _ server, client *remote.Client) {
		text := strings.Repeat("0123456789\n", 500_000)
		prints(t, client, remote.Command{Script: "cat", Stdin: strings.NewReader(text)}, text)
		prints(t, client, remote.Command{Script: "true", Stdin: strings.NewReader(text)}, "")
		prints(t, client, remote.Command{Script: `printf %s "$1"`, Args: []string{text[:200_000]}}, text[:200_000])
	},
	"read file": func(t *testing.T, _ server, client *remote.Client) {
		for _, size := range []int{0, 1, 32767, 32768, 32769, 1 << 20} {
			want := strings.Repeat("abcdefg", size)[:size]
			if got, err := client.ReadFile(t.Context(), tempFile(t, want)); err != nil || string(got) != want {
				t.Fatalf("%d bytes: got %d, %v", size, len(got), err)
			}
		}
		want, _ := os.ReadFile("/proc/version")
		if got, err := client.ReadFile(t.Context(), "/proc/version"); err != nil || string(got) != string(want) {
			t.Fatalf("%q, %v", got, err)
		}
		_, err := client.ReadFile(t.Context(), "/no/such/file")
		fails(t, err, fs.ErrNotExist, "/no/such/file")
		_, err = client.ReadFile(t.Context(), "/dev/zero")
		fails(t, err, nil, "not a regular file")
	},
	"loss": func(t *testing.T, s server, client *remote.Client) {
		file := tempFile(t, "text")
		for range 3 {
			_, err := client.ReadFile(t.Context(), file)
			must(t, err)
			stream, err := client.Stream(t.Context(), remote.Command{Script: "sleep 60"})
			must(t, err)
			s.Cut()
			_, err = io.ReadAll(stream)
			fails(t, err, remote.ErrUnreachable, "lost")
		}
	},
	"cancel ends the command": func(t *testing.T, _ server, client *remote.Client) {
		ctx, cancel := context.WithCancel(t.Context())
		defer cancel()
		stream, err := client.Stream(ctx, remote.Command{Script: "sleep 60 & echo $!; wait", Root: true})
		must(t, err)
		pid, err := bufio.NewReader(stream).ReadString('\n')
		must(t, err)
		cancel()
		if _, err := io.ReadAll(stream); !errors.Is(err, context.Canceled) || errors.Is(err, remote.ErrUnreachable) {
			t.Fatal(err)
		}
		eventually(t, "sleep ends", func() bool { return !alive(pid) })
	},
	"daemons stay": func(t *testing.T, s server, client *remote.Client) {
		pid, err := client.Output(t.Context(), remote.Command{Script: "sleep 60 >/dev/null 2>&1 & echo $!"})
		must(t, err)
		s.Cut()
		prints(t, client, remote.Command{Script: "test -e /proc/$(($1))/cwd && kill $1", Args: []string{string(pid)}}, "")
	},
	"urgent gets a channel": func(t *testing.T, _ server, client *remote.Client) {
		dir := t.TempDir()
		var group errgroup.Group
		for i := range 30 {
			group.Go(func() error {
				script := `: >"$1/$2"; until [ -e "$1/go" ]; do sleep 0.05; done`
				_, err := client.Output(t.Context(), remote.Command{Script: script, Args: []string{dir, fmt.Sprint(i)}})
				return err
			})
		}
		eventually(t, "the channels fill", func() bool {
			running, _ := filepath.Glob(dir + "/*")
			return len(running) == 6
		})
		prints(t, client, remote.Command{Script: `ls "$1" | wc -l; : >"$1/go"`, Args: []string{dir}, Urgent: true}, "6\n")
		must(t, group.Wait())
	},
	"tunnel": func(t *testing.T, _ server, client *remote.Client) {
		web := httptest.NewServer(http.NotFoundHandler())
		defer web.Close()
		response, err := (&http.Client{Transport: &http.Transport{DialContext: client.DialContext}}).Get(web.URL)
		must(t, err)
		defer response.Body.Close()
		if response.StatusCode != http.StatusNotFound {
			t.Fatal(response.Status)
		}
	},
	"closed": func(t *testing.T, _ server, client *remote.Client) {
		prints(t, client, remote.Command{Script: "true"}, "")
		client.Close()
		_, err := client.Run(t.Context(), remote.Command{Script: "true"})
		fails(t, err, remote.ErrUnreachable, "closed")
	},
}

func checkContract(t *testing.T, s server) {
	for name, check := range contract {
		t.Run(name, func(t *testing.T) { check(t, s, connect(t, s.Config())) })
	}
}

func alive(pid string) bool {
	_, err := os.Stat("/proc/" + strings.TrimSpace(pid) + "/cwd")
	return err == nil
}
