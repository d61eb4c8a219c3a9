package remote

import (
	"bytes"
	"cmp"
	"context"
	"crypto/ed25519"
	"errors"
	"fmt"
	"net"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"golang.org/x/crypto/ssh"
	"golang.org/x/crypto/ssh/knownhosts"
)

// hostKeyCheck returns the check of the host's key, and the algorithms to ask for, those on record first.
func (l *login) hostKeyCheck(ctx context.Context) (ssh.HostKeyCallback, []string, error) {
	files := l.knownHostsFiles()
	readable := slices.DeleteFunc(slices.Clone(files), func(path string) bool { return !exists(path) })
	lookUp, err := knownhosts.New(readable...)
	if err != nil {
		return nil, nil, err
	}
	name := strings.ToLower(l.hostPort())
	if alias := l.settings.get("hostkeyalias"); alias != "" {
		name = net.JoinHostPort(alias, "22")
	}
	// Like ssh, let a record without a port vouch for a host that has none with its port.
	recorded, portless := recordedKeys(lookUp, name), ""
	if host, _, _ := net.SplitHostPort(name); len(recorded) == 0 {
		portless = net.JoinHostPort(host, "22")
		recorded = recordedKeys(lookUp, portless)
	}
	check := func(key ssh.PublicKey) error {
		if portless != "" && lookUp(portless, &net.TCPAddr{}, key) == nil {
			return nil
		}
		return lookUp(name, &net.TCPAddr{}, key)
	}

	var accepted []byte
	return func(_ string, _ net.Addr, key ssh.PublicKey) error {
		if accepted != nil && bytes.Equal(accepted, key.Marshal()) {
			return nil // a later key exchange of the same connection
		}
		err := check(key)
		if certificate, ok := key.(*ssh.Certificate); ok && err != nil && check(certificate.Key) == nil {
			err = nil
		}
		if mismatch, ok := errors.AsType[*knownhosts.KeyError](err); ok {
			if len(mismatch.Want) > 0 || accepted != nil {
				return changedKey(name, key, mismatch.Want)
			}
			err = l.learnKey(ctx, files[0], knownhosts.Normalize(name), key)
		}
		if err == nil && accepted == nil {
			accepted, l.keySeen = key.Marshal(), true
		}
		return err
	}, hostKeyAlgorithms(recorded), nil
}

// knownHostsFiles has the file for new keys first.
func (l *login) knownHostsFiles() []string {
	if l.config.KnownHosts != "" {
		return []string{ExpandHome(l.config.KnownHosts)}
	}
	own := cmp.Or(l.settings.get("userknownhostsfile"), "~/.ssh/known_hosts ~/.ssh/known_hosts2")
	global := cmp.Or(l.settings.get("globalknownhostsfile"), "/etc/ssh/ssh_known_hosts")
	if whole := l.paths(own); strings.Contains(own, " ") && exists(whole[0]) { // one name, with a space
		return append(whole, l.paths(strings.Fields(global)...)...)
	}
	return l.paths(strings.Fields(own + " " + global)...)
}

func exists(path string) bool {
	_, err := os.Stat(path)
	return err == nil
}

func changedKey(name string, key ssh.PublicKey, recorded []knownhosts.KnownKey) error {
	places := make([]string, len(recorded))
	for i, known := range recorded {
		places[i] = fmt.Sprintf("%s:%d", known.Filename, known.Line)
	}
	return fmt.Errorf("the host key of %s has changed to %s; someone may be in between. If the change is expected, remove the old key (%s)",
		knownhosts.Normalize(name), ssh.FingerprintSHA256(key), strings.Join(places, ", "))
}

// learnKey records an unknown key, if a person or StrictHostKeyChecking accept-new agrees.
func (l *login) learnKey(ctx context.Context, file, name string, key ssh.PublicKey) error {
	const strict = "stricthostkeychecking"
	fingerprint := key.Type() + " " + ssh.FingerprintSHA256(key)
	unknown := fmt.Errorf("the host key of %s (%s) is not in %s: check it and add it there, or connect once from a terminal", name, fingerprint, file)
	if l.settings.is(strict, "no") || l.settings.is(strict, "false") || l.settings.is(strict, "off") {
		unknown = fmt.Errorf("%w; cimut always checks host keys, whatever StrictHostKeyChecking says", unknown)
	}
	if file == os.DevNull || l.settings.is(strict, "yes") || l.settings.is(strict, "true") {
		return unknown
	}
	if !l.settings.is(strict, "accept-new") {
		defer l.unhurried()()
		question := fmt.Sprintf("The host key of %s is unknown: %s\nTrust it and add it to %s (yes/no)? ", name, fingerprint, file)
		if l.batch() || !confirm(ctx, question) {
			return unknown
		}
	}
	if l.settings.is("hashknownhosts", "yes") {
		name = knownhosts.HashHostname(name)
	}
	return appendLine(file, name+" "+string(ssh.MarshalAuthorizedKey(key)))
}

func appendLine(path, line string) error {
	if err := os.MkdirAll(filepath.Dir(path), 0o700); err != nil {
		return err
	}
	if old, _ := os.ReadFile(path); len(old) > 0 && old[len(old)-1] != '\n' {
		line = "\n" + line
	}
	file, err := os.OpenFile(path, os.O_WRONLY|os.O_APPEND|os.O_CREATE, 0o600)
	if err != nil {
		return err
	}
	_, err = file.WriteString(line)
	return errors.Join(err, file.Close())
}

// recordedKeys finds the keys on record by checking one that cannot be.
func recordedKeys(lookUp ssh.HostKeyCallback, name string) []knownhosts.KnownKey {
	impossible, _ := ssh.NewPublicKey(make(ed25519.PublicKey, ed25519.PublicKeySize))
	if mismatch, ok := errors.AsType[*knownhosts.KeyError](lookUp(name, &net.TCPAddr{}, impossible)); ok {
		return mismatch.Want
	}
	return nil
}

func hostKeyAlgorithms(recorded []knownhosts.KnownKey) []string {
	var algorithms []string
	for _, known := range recorded {
		switch {
		case isAuthority(known):
			algorithms = append(algorithms, ssh.CertAlgoED25519v01, ssh.CertAlgoECDSA256v01, ssh.CertAlgoECDSA384v01,
				ssh.CertAlgoECDSA521v01, ssh.CertAlgoRSASHA512v01, ssh.CertAlgoRSASHA256v01)
		case known.Key.Type() == ssh.KeyAlgoRSA:
			algorithms = append(algorithms, ssh.KeyAlgoRSASHA512, ssh.KeyAlgoRSASHA256)
		default:
			algorithms = append(algorithms, known.Key.Type())
		}
	}
	return append(algorithms, ssh.KeyAlgoED25519, ssh.KeyAlgoECDSA256, ssh.KeyAlgoECDSA384, ssh.KeyAlgoECDSA521,
		ssh.KeyAlgoRSASHA512, ssh.KeyAlgoRSASHA256)
}

func isAuthority(known knownhosts.KnownKey) bool {
	text, _ := os.ReadFile(known.Filename)
	lines := strings.Split(string(text), "\n")
	return known.Line <= len(lines) && strings.HasPrefix(strings.TrimSpace(lines[known.Line-1]), "@cert-authority")
}
