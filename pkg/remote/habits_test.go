//go:build integration

package remote_test

import (
	"fmt"
	"net"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"cimut/pkg/remote"
	"cimut/pkg/testkit/sshd"
)

// locally runs OpenSSH's own tools.
func locally(t *testing.T, script string, args ...string) {
	t.Helper()
	if output, err := exec.Command("sh", append([]string{"-euc", script, "sh"}, args...)...).CombinedOutput(); err != nil {
		t.Fatalf("%v: %s", err, output)
	}
}

func stanza(alias string, host *sshd.Host) string {
	return fmt.Sprintf("Host %s\n HostName %s\n Port %s\n User ann\n IdentityFile %s\n UserKnownHostsFile %s\n",
		alias, host.IP, host.Port, host.Key, host.Config().KnownHosts)
}

func TestAliases(t *testing.T) {
	host := sshd.Start(t, sshd.Options{User: "ann"})
	lab := stanza("lab", host)
	matching := "Host lab\n HostName " + host.IP + "\n Port " + host.Port + "\n" + strings.Replace(lab, "Host lab", "Match host "+host.IP, 1)
	for name, text := range map[string]string{
		"include a glob": "Include /no/such/file " + filepath.Dir(tempFile(t, lab)) + "/*\n",
		"included match": "Include " + tempFile(t, "Include "+tempFile(t, matching)) + "\n",
		"wildcards":      "Host * !lab\n User bob\n" + strings.Replace(lab, "Host lab", "Host other l?b", 1) + "Host *\n User carl\n",
		"include":        "Include " + tempFile(t, lab) + "\n",
		"match exec":     "Match exec true\n Compression no\n" + lab,
		"equals, crlf":   strings.NewReplacer("Port ", "port=", "\n", "\r\n").Replace(lab),
		"quotes":         strings.Replace(lab, host.Key, `"`+host.Key+`"`, 1),
		"match host":     matching,
		"proxy":          lab + " ProxyCommand ssh -F " + tempFile(t, lab) + " -W %h:%p lab\n",
	} {
		t.Run(name, func(t *testing.T) { logsIn(t, remote.Config{SSH: "lab", SSHConfig: tempFile(t, text)}) })
	}
	t.Run("home", func(t *testing.T) {
		t.Setenv("HOME", t.TempDir())
		locally(t, `mkdir ~/.ssh; cp "$1" ~/.ssh/id_ed25519; cp "$2" ~/.ssh/known_hosts
			printf 'Host lab\nHostName %s\nPort %s\n' "$3" "$4" >~/.ssh/config`, host.Key, host.Config().KnownHosts, host.IP, host.Port)
		logsIn(t, remote.Config{SSH: "ann@lab"})
	})
	isRefused(t, remote.Config{SSH: "lab", SSHConfig: tempFile(t, lab+" ProxyCommand ls /no/such/proxy")}, "/no/such/proxy")
}

func TestJumpHosts(t *testing.T) {
	gate := sshd.Start(t, sshd.Options{User: "ann"})
	inner := sshd.Start(t, sshd.Options{User: "ann", Network: true, SSHD: []string{"ListenAddress 127.0.0.1:2222"}})
	// Only from inside the second jump host does this address lead anywhere.
	hidden := strings.NewReplacer(inner.IP, "127.0.0.1", "Port 22", "Port 2222").Replace(stanza("lab", inner))
	config := tempFile(t, stanza("gate", gate)+stanza("inner", inner)+hidden+" HostKeyAlias "+inner.IP+"\n ProxyJump gate,inner\n")
	client := connect(t, remote.Config{SSH: "lab", SSHConfig: config})
	prints(t, client, remote.Command{Script: `echo "${SSH_CONNECTION##* }"`}, "2222\n")
	gate.Cut()
	prints(t, client, remote.Command{Script: "echo again"}, "again\n")
}

func TestPassphraseAndAgent(t *testing.T) {
	host := sshd.Start(t, sshd.Options{User: "ann"})
	socket := filepath.Join(host.Dir, "agent")
	agent := exec.Command("ssh-agent", "-D", "-a", socket)
	must(t, agent.Start())
	defer func() { _, _ = agent.Process.Kill(), agent.Wait() }()
	eventually(t, "the agent listens", func() bool {
		conn, err := net.Dial("unix", socket)
		return err == nil && conn.Close() == nil
	})
	locally(t, `SSH_AUTH_SOCK=$1 ssh-add "$2"; ssh-keygen -p -a 1 -N "open sesame" -f "$2"`, socket, host.Key)

	t.Setenv("SSH_AUTH_SOCK", "")
	config := host.Config()
	isRefused(t, config, "needs a passphrase")
	config.PassphraseFile = tempFile(t, "not the phrase")
	isRefused(t, config, "does not unlock")
	config.PassphraseFile = tempFile(t, "open sesame\r\n")
	logsIn(t, config)

	t.Setenv("SSH_AUTH_SOCK", socket)
	config.PassphraseFile = ""
	logsIn(t, config)
	config.IdentityFile = ""
	logsIn(t, config)
}

func TestCertificates(t *testing.T) {
	authority := filepath.Join(t.TempDir(), "ca")
	locally(t, `ssh-keygen -q -t ed25519 -N "" -f "$1"`, authority)
	host := sshd.Start(t, sshd.Options{
		User: "ann", Setup: "ssh-keygen -s " + authority + " -h -I host -n 127.0.0.1 /etc/ssh/host_key.pub",
		SSHD: []string{"AuthorizedKeysFile none", "TrustedUserCAKeys " + authority + ".pub", "HostCertificate /etc/ssh/host_key-cert.pub"},
	})
	config := host.Config()
	isRefused(t, config, "was refused")
	locally(t, `ssh-keygen -s "$1" -I ann -n ann "$2.pub"`, authority, host.Key)
	logsIn(t, config)
	public, err := os.ReadFile(authority + ".pub")
	must(t, err)
	for _, pattern := range []string{"[127.0.0.1]:" + host.Port, "*"} {
		config.KnownHosts = tempFile(t, "@cert-authority "+pattern+" "+string(public))
		logsIn(t, config)
	}
}

func TestKnownHosts(t *testing.T) {
	host := sshd.Start(t, sshd.Options{
		User: "ann", IPv6: true, SSHD: []string{"HostKey /etc/ssh/rsa", "HostKey /etc/ssh/ecdsa"},
		Setup: `ssh-keygen -q -t rsa -b 2048 -N "" -f /etc/ssh/rsa; ssh-keygen -q -t ecdsa -N "" -f /etc/ssh/ecdsa`,
	})
	config := host.Config()
	for _, kind := range []string{"ed25519", "ecdsa", "rsa"} {
		locally(t, `ssh-keyscan -H -t "$1" -p "$2" ::1 >"$3"`, kind, host.Port, config.KnownHosts)
		logsIn(t, config)
	}
	config.KnownHosts, config.SSHConfig = tempFile(t, "# no newline"), tempFile(t, "StrictHostKeyChecking accept-new\nHashKnownHosts yes")
	logsIn(t, config)
	locally(t, `ssh -F none -o BatchMode=yes -o UserKnownHostsFile="$1" -i "$2" -p "$3" ann@::1 true`, config.KnownHosts, host.Key, host.Port)
}
