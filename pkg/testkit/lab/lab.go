// Package lab gives integration tests their way into the OpenStack of deploy/lab.
package lab

import (
	"os"
	"testing"

	"cimut/pkg/remote"
)

// Login says how to log in to the lab, with sudo. It fails the test if there is no lab.
func Login(t testing.TB) remote.Config {
	t.Helper()
	if os.Getenv("LAB_HOST") == "" {
		t.Fatal(`this test needs the lab: eval "$(deploy/lab/lab env)"`)
	}
	return remote.Config{
		SSH: os.ExpandEnv("$LAB_USER@$LAB_HOST"), IdentityFile: os.Getenv("LAB_KEY"), KnownHosts: os.Getenv("LAB_KNOWN_HOSTS"),
		SSHConfig: os.DevNull, Sudo: true,
	}
}
