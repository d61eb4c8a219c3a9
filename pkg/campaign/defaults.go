package campaign

import (
	"cmp"
	"net"
	"regexp"
	"strings"
	"time"
)

// SetDefaults gives each unset setting its default. Load has done so for a campaign from a file.
func (c *Campaign) SetDefaults() {
	c.Restart = cmp.Or(c.Restart, RestartAuto)
	c.Repeats = cmp.Or(c.Repeats, 1)
	if c.Scan != nil {
		c.Order = cmp.Or(c.Order, OrderNovel)
	}
	c.Order = cmp.Or(c.Order, OrderListed)
	c.FaultFree.Runs = cmp.Or(c.FaultFree.Runs, 3)
	c.FaultFree.Every = cmp.Or(c.FaultFree.Every, 20)
	c.Recovery.Attempts = cmp.Or(c.Recovery.Attempts, 3)
	c.Recovery.Deadline = cmp.Or(c.Recovery.Deadline, Duration(5*time.Minute))
	c.Hooks.Timeout = cmp.Or(c.Hooks.Timeout, Duration(10*time.Minute))
	for i := range c.Targets {
		target := &c.Targets[i]
		for j := range target.Hosts {
			host := &target.Hosts[j]
			host.Name = cmp.Or(host.Name, HostPart(host.SSH))
			target.Name = cmp.Or(target.Name, SafeName(host.Name))
		}
	}
}

// HostPart returns the host of [user@]host[:port].
func HostPart(ssh string) string {
	host := ssh[strings.LastIndex(ssh, "@")+1:]
	if withoutPort, _, err := net.SplitHostPort(host); err == nil {
		return withoutPort
	}
	return strings.Trim(host, "[]")
}

const maxNameLength = 64

var unsafeInName = regexp.MustCompile(`[^A-Za-z0-9_-]+`)

// SafeName turns text into a name for a campaign or a target, which is also used in subjects, keys and file names.
func SafeName(text string) string {
	name := strings.TrimLeft(unsafeInName.ReplaceAllString(text, "-"), "-_")
	return name[:min(len(name), maxNameLength)]
}
