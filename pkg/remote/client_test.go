package remote_test

import (
	"bufio"
	"net"
	"os"
	"strings"
	"testing"
	"time"

	"golang.org/x/crypto/ssh/knownhosts"
	"pgregory.net/rapid"

	"cimut/pkg/loopback"
	"cimut/pkg/loopback/keyfile"
	"cimut/pkg/remote"
)

func startLoopback(t testing.TB) *loopback.Server {
	s, err := loopback.Start(t.TempDir())
	must(t, err)
	t.Cleanup(func() { s.Close() })
	return s
}

func TestLoopback(t *testing.T) { checkContract(t, startLoopback(t)) }

func TestLoopbackKillsWhatIgnoresTheEndOfItsSession(t *testing.T) {
	s := startLoopback(t)
	stream, err := connect(t, s.Config()).Stream(t.Context(), remote.Command{Script: "trap '' TERM; sleep 60 & echo $!; wait"})
	must(t, err)
	pid, err := bufio.NewReader(stream).ReadString('\n')
	must(t, err)
	s.Cut()
	eventually(t, "sleep ends", func() bool { return !alive(pid) })
}

func TestArgumentsStayText(t *testing.T) {
	client := connect(t, startLoopback(t).Config())
	word := rapid.StringOf(rapid.RuneFrom([]rune("a é'\"\\$`!*;#\n\r\t\x01\x7f\u0081")))
	rapid.Check(t, func(t *rapid.T) {
		args := rapid.SliceOfN(word, 1, 4).Draw(t, "args")
		got, err := client.Output(t.Context(), remote.Command{Script: `printf '%s|' "$@"`, Args: args})
		if want := strings.Join(args, "|") + "|"; err != nil || string(got) != want {
			t.Fatalf("got %q, %v; want %q", got, err, want)
		}
	})
}

func TestLoopbackRefusals(t *testing.T) { checkRefusals(t, startLoopback(t).Config()) }

// checkRefusals spoils a good login in each way, with no terminal to ask on.
func checkRefusals(t *testing.T, good remote.Config) {
	stranger := tempFile(t, "")
	key, err := keyfile.Create(stranger)
	must(t, err)
	_, address, _ := strings.Cut(good.SSH, "@")
	changed := knownhosts.Line([]string{address}, key.PublicKey())
	for phrase, change := range map[string]func(*remote.Config){
		"is not in":         func(c *remote.Config) { c.KnownHosts = tempFile(t, "") },
		"has changed":       func(c *remote.Config) { c.KnownHosts = tempFile(t, changed) },
		"tried the key":     func(c *remote.Config) { c.IdentityFile = stranger },
		"not a private key": func(c *remote.Config) { c.IdentityFile = tempFile(t, "text") },
		"CIMUT_NO_SUCH":     func(c *remote.Config) { c.PasswordEnv = "CIMUT_NO_SUCH" },
		"ssh_config: open":  func(c *remote.Config) { c.SSHConfig = "/no/such/file" },
		"PKCS11Provider":    func(c *remote.Config) { c.IdentityFile, c.SSHConfig = stranger, tempFile(t, "PKCS11Provider card.so") },
		"StrictHostKeyChecking": func(c *remote.Config) {
			c.KnownHosts, c.SSHConfig = os.DevNull, tempFile(t, "StrictHostKeyChecking no")
		},
		"more than 8": func(c *remote.Config) { c.SSHConfig = tempFile(t, "ProxyJump "+good.SSH) },
	} {
		t.Run(phrase, func(t *testing.T) {
			config := good
			change(&config)
			isRefused(t, config, phrase)
		})
	}
}

func TestAPasswordInTheAddressIsNotRepeated(t *testing.T) {
	_, err := connect(t, remote.Config{SSH: "me:hunter2@127.0.0.1"}).Run(t.Context(), remote.Command{})
	if fails(t, err, remote.ErrUnreachable, "[user@]host"); strings.Contains(err.Error(), "hunter2") {
		t.Fatal(err)
	}
}

func TestASilentServerMeetsTheDeadline(t *testing.T) {
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	must(t, err)
	defer listener.Close()
	client := connect(t, remote.Config{SSH: listener.Addr().String(), SSHConfig: "none", KnownHosts: os.DevNull})
	client.Hurry(100 * time.Millisecond)
	_, err = client.Run(t.Context(), remote.Command{Script: "true"})
	fails(t, err, remote.ErrUnreachable, "within 100ms")
}
