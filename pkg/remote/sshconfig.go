package remote

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"

	"github.com/kevinburke/ssh_config"

	"cimut/pkg/textfile"
)

// keywords are the settings of ssh_config that are read, in lower case.
var keywords = []string{
	"hostname", "user", "port", "identityfile", "identitiesonly", "identityagent", "certificatefile",
	"userknownhostsfile", "globalknownhostsfile", "hostkeyalias", "stricthostkeychecking", "hashknownhosts",
	"proxyjump", "proxycommand", "batchmode", "addressfamily",
}

// unsupported are the settings that may be why ssh gets in where we do not.
var unsupported = []string{
	"PKCS11Provider", "KnownHostsCommand", "BindAddress", "BindInterface", "CanonicalizeHostname",
	"HostbasedAuthentication", "VerifyHostKeyDNS", "ProxyUseFdpass", "GSSAPIDelegateCredentials", "ControlPath",
}

var (
	// matchBlock finds what the library misreads: it compares `Match host` with the alias, and ssh with the HostName.
	matchBlock  = regexp.MustCompile(`(?im)^\s*match[\s=]`)
	includeLine = regexp.MustCompile(`(?im)^\s*include[ \t=]+(.*)`)
)

// settings are what ssh_config says about one host, by lower-case keyword.
type settings map[string][]string

// get returns the first value, as ssh does. "none" counts as no value.
func (s settings) get(keyword string) string {
	if values := s[keyword]; len(values) > 0 && values[0] != "none" {
		return values[0]
	}
	return ""
}

func (s settings) is(keyword, value string) bool { return strings.EqualFold(s.get(keyword), value) }

// ignored names the unsupported settings that are in use.
func (s settings) ignored() []string {
	var names []string
	for _, name := range unsupported {
		if keyword := strings.ToLower(name); s.get(keyword) != "" && !s.is(keyword, "no") && !s.is(keyword, "false") {
			names = append(names, name)
		}
	}
	return names
}

// readSettings reads the given file, or else the user's and the system's.
func readSettings(ctx context.Context, file string, to address) (settings, error) {
	paths := []string{ExpandHome(file)}
	switch file {
	case "none":
		paths = nil
	case "":
		paths = []string{ExpandHome("~/.ssh/config"), "/etc/ssh/ssh_config"}
	}
	found := settings{}
	for _, path := range paths {
		text, err := textfile.Read(path, 16<<20)
		if file == "" && (errors.Is(err, fs.ErrNotExist) || errors.Is(err, fs.ErrPermission)) {
			continue
		} else if err != nil {
			return nil, fmt.Errorf("ssh_config: %w", err)
		}
		if err := found.add(text, to.host); err != nil {
			resolved, sshErr := askOpenSSH(ctx, ExpandHome(file), to)
			if sshErr != nil {
				return nil, fmt.Errorf("%s: %w; and `ssh -G` could not read it for us: %w", path, err, sshErr)
			}
			return resolved, nil
		}
	}
	return found, nil
}

func (s settings) add(text []byte, alias string) error {
	if hasMatch(text, map[string]bool{}) {
		return errors.New("it has a Match block")
	}
	parsed, err := ssh_config.DecodeBytes(text)
	if err != nil {
		return err
	}
	for _, list := range [][]string{keywords, unsupported} {
		for _, name := range list {
			keyword := strings.ToLower(name)
			values, err := parsed.GetAll(alias, keyword)
			if err != nil {
				return err
			}
			s[keyword] = append(s[keyword], values...)
		}
	}
	return nil
}

// hasMatch reports whether a file, or one that it includes and that is not yet seen, has a Match block.
func hasMatch(text []byte, seen map[string]bool) bool {
	for _, line := range includeLine.FindAllSubmatch(text, -1) {
		for pattern := range strings.FieldsSeq(string(line[1])) {
			if pattern = ExpandHome(strings.Trim(pattern, `"`)); !filepath.IsAbs(pattern) {
				pattern = ExpandHome("~/.ssh/" + pattern)
			}
			paths, _ := filepath.Glob(pattern) // The library reports a bad pattern, and a file that cannot be read.
			for _, path := range paths {
				if seen[path] {
					continue
				}
				seen[path] = true
				if included, _ := os.ReadFile(path); hasMatch(included, seen) {
					return true
				}
			}
		}
	}
	return matchBlock.Match(text)
}

// askOpenSSH has ssh resolve a file that the library cannot, such as one with `Match exec`.
func askOpenSSH(ctx context.Context, file string, to address) (settings, error) {
	args := []string{"-G"}
	for flag, value := range map[string]string{"-F": file, "-l": to.user, "-p": to.port} {
		if value != "" {
			args = append(args, flag, value)
		}
	}
	var stderr bytes.Buffer
	command := exec.CommandContext(ctx, "ssh", append(args, "--", to.host)...)
	command.Stderr = &stderr
	output, err := command.Output()
	if err != nil {
		return nil, fmt.Errorf("%w %s", err, excerpt(stderr.Bytes()))
	}
	found := settings{}
	for line := range strings.Lines(string(output)) {
		keyword, value, _ := strings.Cut(strings.TrimSpace(line), " ")
		found[keyword] = append(found[keyword], value)
	}
	return found, nil
}
