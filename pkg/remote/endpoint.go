package remote

import (
	"cmp"
	"context"
	"fmt"
	"net"
	"os"
	"os/user"
	"regexp"
	"strconv"
	"strings"
)

// address is [user@]host[:port], taken apart.
type address struct{ user, host, port string }

// plainName keeps a user or host from meaning anything to the shell that runs a ProxyCommand.
var plainName = regexp.MustCompile(`^[\pL\pN_:][\pL\pN_.:%@+=-]*$`)

func parseAddress(text string) (address, error) {
	var a address
	a.host = strings.TrimPrefix(text, "ssh://")
	at := strings.LastIndex(a.host, "@")
	if at >= 0 {
		a.user, a.host = a.host[:at], a.host[at+1:]
	}
	if host, port, err := net.SplitHostPort(a.host); err == nil {
		a.host, a.port = host, port
		if number, err := strconv.ParseUint(port, 10, 16); err != nil || number == 0 {
			return a, fmt.Errorf("the port %q is not a number from 1 to 65535", port)
		}
	} else if strings.HasPrefix(a.host, "[") && strings.HasSuffix(a.host, "]") {
		a.host = a.host[1 : len(a.host)-1]
	}
	if !plainName.MatchString(a.host) || at >= 0 && (!plainName.MatchString(a.user) || strings.Contains(a.user, ":")) {
		return a, fmt.Errorf("expected [user@]host[:port] or an alias of the ssh_config")
	}
	return a, nil
}

// endpoint is a host with everything known about how to log in. Config wins over ssh_config.
type endpoint struct {
	address
	alias    string
	config   Config
	settings settings
}

func resolve(ctx context.Context, config Config) (*endpoint, error) {
	given, err := parseAddress(config.SSH)
	if err != nil {
		return nil, err
	}
	found, err := readSettings(ctx, config.SSHConfig, given)
	if err != nil {
		return nil, err
	}
	return &endpoint{alias: given.host, config: config, settings: found,
		user: cmp.Or(given.user, found.get("user"), localUser()),
		host: strings.NewReplacer("%%", "%", "%h", given.host).Replace(cmp.Or(found.get("hostname"), "%h")),
		port: cmp.Or(given.port, found.get("port"), "22")}, nil
}

func (e *endpoint) hostPort() string { return net.JoinHostPort(e.host, e.port) }

// expand fills in the tokens of ssh_config.
func (e *endpoint) expand(value string) string {
	return strings.NewReplacer(
		"%%", "%", "%h", e.host, "%p", e.port, "%r", e.user, "%n", e.alias, "%u", localUser(),
		"%d", ExpandHome("~"), "%i", strconv.Itoa(os.Getuid()), "%k", cmp.Or(e.settings.get("hostkeyalias"), e.alias),
	).Replace(value)
}

// paths expands file names from ssh_config.
func (e *endpoint) paths(values ...string) []string {
	var paths []string
	for _, value := range values {
		if value != "none" && value != "" {
			paths = append(paths, ExpandHome(e.expand(os.ExpandEnv(strings.Trim(value, `"`)))))
		}
	}
	return paths
}

// ExpandHome takes a leading ~ for the home directory on this machine.
func ExpandHome(path string) string {
	if path != "~" && !strings.HasPrefix(path, "~/") {
		return path
	}
	home, err := os.UserHomeDir()
	if err != nil {
		if current, err := user.Current(); err == nil {
			home = current.HomeDir
		}
	}
	return home + path[1:]
}

func localUser() string {
	if current, err := user.Current(); err == nil {
		return current.Username
	}
	return os.Getenv("USER")
}
