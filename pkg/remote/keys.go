package remote

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"net"
	"os"
	"slices"
	"strings"
	"sync"

	"golang.org/x/crypto/ssh"
	"golang.org/x/crypto/ssh/agent"
)

var defaultKeys = []string{"~/.ssh/id_ed25519", "~/.ssh/id_ecdsa", "~/.ssh/id_rsa"}

// maxKeysBeforePassword leaves room for a password within sshd's 6 attempts (MaxAuthTries).
const maxKeysBeforePassword = 4

// signers lists the named keys, then the agent's, then the default ones; each after its certificates.
func (l *login) signers(ctx context.Context) ([]ssh.Signer, error) {
	inAgent := l.agentKeys(ctx)
	certificates := l.paths(l.settings["certificatefile"]...)
	var signers []ssh.Signer
	add := func(signer ssh.Signer, name string, certificates []string) {
		for _, candidate := range append(certified(signer, certificates), signer) {
			if findKey(signers, candidate.PublicKey()) == nil {
				signers = append(signers, candidate)
			}
		}
		if !slices.Contains(l.offered, name) {
			l.offered = append(l.offered, name)
		}
	}
	addFile := func(path string) error {
		signer, err := l.loadKey(ctx, path, inAgent)
		if err == nil {
			add(signer, "the key "+path, append([]string{path + "-cert.pub"}, certificates...))
		}
		return err
	}
	addOptional := func(paths []string) {
		for _, path := range paths {
			if err := addFile(path); err != nil && !errors.Is(err, fs.ErrNotExist) {
				l.notes = append(l.notes, err.Error())
			}
		}
	}

	if l.config.IdentityFile != "" {
		if err := addFile(ExpandHome(l.config.IdentityFile)); err != nil {
			return nil, err
		}
	}
	named := l.paths(l.settings["identityfile"]...)
	addOptional(named)
	if !l.settings.is("identitiesonly", "yes") {
		for _, signer := range inAgent {
			add(signer, "the agent's keys", certificates)
		}
	}
	if l.config.IdentityFile == "" && len(named) == 0 {
		addOptional(l.paths(defaultKeys...))
	}
	if loginPassword(l.config, l.user).configured() {
		signers = signers[:min(len(signers), maxKeysBeforePassword)]
	}
	return signers, nil
}

// agentKeys stay usable until ctx ends.
func (l *login) agentKeys(ctx context.Context) []ssh.Signer {
	socket := cmp.Or(append(l.settings["identityagent"], "SSH_AUTH_SOCK")...)
	if socket == "SSH_AUTH_SOCK" {
		socket = "$SSH_AUTH_SOCK"
	}
	paths := l.paths(socket)
	if len(paths) == 0 || paths[0] == "" {
		return nil
	}
	var signers []ssh.Signer
	conn, err := new(net.Dialer).DialContext(ctx, "unix", paths[0])
	if err == nil {
		context.AfterFunc(ctx, func() { conn.Close() })
		signers, err = agent.NewClient(conn).Signers()
	}
	if err != nil {
		l.notes = append(l.notes, "the agent did not answer: "+err.Error())
	}
	return signers
}

// loadKey asks for a passphrase only if the agent lacks the key and the host would accept it.
func (l *login) loadKey(ctx context.Context, path string, inAgent []ssh.Signer) (ssh.Signer, error) {
	text, err := os.ReadFile(path)
	if err != nil {
		return nil, fmt.Errorf("identity file: %w", err)
	}
	signer, err := ssh.ParsePrivateKey(text)
	if err == nil {
		return signer, nil
	}
	public := readPublicKey(strings.TrimSuffix(path, ".pub") + ".pub")
	locked, isLocked := errors.AsType[*ssh.PassphraseMissingError](err)
	if isLocked && locked.PublicKey != nil {
		public = locked.PublicKey
	}
	if signer := findKey(inAgent, public); signer != nil {
		return signer, nil
	}
	if !isLocked {
		return nil, fmt.Errorf("%s is not a private key that cimut can use (add a hardware key to the agent): %w", path, err)
	}
	passphrase := credential{
		file: l.config.PassphraseFile, prompt: "Passphrase for " + path + ": ", batch: l.batch(),
		missing: path + " needs a passphrase, and there is no terminal to ask on: add the key to the agent, or set passphrase_file",
	}
	unlock := sync.OnceValues(func() (ssh.Signer, error) {
		defer l.unhurried()()
		value, err := passphrase.get(ctx)
		if err != nil {
			return nil, err
		}
		signer, err := ssh.ParsePrivateKeyWithPassphrase(text, []byte(value))
		if err != nil {
			passphrase.forget()
			return nil, fmt.Errorf("the passphrase does not unlock %s: %w", path, err)
		}
		return signer, nil
	})
	if public == nil || passphrase.configured() || !passphrase.askable() {
		return unlock()
	}
	return lockedKey{public, unlock}, nil
}

// lockedKey is unlocked when it first has to sign.
type lockedKey struct {
	public ssh.PublicKey
	unlock func() (ssh.Signer, error)
}

func (k lockedKey) PublicKey() ssh.PublicKey { return k.public }

func (k lockedKey) Sign(random io.Reader, data []byte) (*ssh.Signature, error) {
	return k.SignWithAlgorithm(random, data, "")
}

func (k lockedKey) SignWithAlgorithm(random io.Reader, data []byte, algorithm string) (*ssh.Signature, error) {
	signer, err := k.unlock()
	if err != nil {
		return nil, err
	}
	if chooser, ok := signer.(ssh.AlgorithmSigner); ok {
		return chooser.SignWithAlgorithm(random, data, algorithm)
	}
	return signer.Sign(random, data)
}

// certified pairs a key with those of the certificates that are for it.
func certified(signer ssh.Signer, paths []string) []ssh.Signer {
	var signers []ssh.Signer
	for _, path := range paths {
		if certificate, ok := readPublicKey(path).(*ssh.Certificate); ok {
			if paired, err := ssh.NewCertSigner(certificate, signer); err == nil {
				signers = append(signers, paired)
			}
		}
	}
	return signers
}

func readPublicKey(path string) ssh.PublicKey {
	text, _ := os.ReadFile(path)
	key, _, _, _, _ := ssh.ParseAuthorizedKey(text)
	return key
}

func findKey(signers []ssh.Signer, key ssh.PublicKey) ssh.Signer {
	for _, signer := range signers {
		if key != nil && bytes.Equal(signer.PublicKey().Marshal(), key.Marshal()) {
			return signer
		}
	}
	return nil
}
