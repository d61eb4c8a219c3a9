package remote

import (
	"os"
	"path/filepath"
	"testing"
)

func TestParseAddress(t *testing.T) {
	for text, want := range map[string]address{
		"lab": {"", "lab", ""}, "stack@lab:2222": {"stack", "lab", "2222"}, "me@corp@lab": {"me@corp", "lab", ""},
		"::1": {"", "::1", ""}, "me@[::1]": {"me", "::1", ""}, "[fe80::1%eth0]:22": {"", "fe80::1%eth0", "22"},
		"ssh://me@lab:22": {"me", "lab", "22"},
	} {
		if got, err := parseAddress(text); err != nil || got != want {
			t.Errorf("%s = %v, %v", text, got, err)
		}
	}
	for _, text := range []string{"", "@lab", "me@", "lab:0", "lab:ssh", "lab:70000", "-lab", "a b", "$(x)", "me:password@lab"} {
		if _, err := parseAddress(text); err == nil {
			t.Errorf("%q was accepted", text)
		}
	}
}

func TestTheFirstSettingWinsAndTheAddressOverAll(t *testing.T) {
	file := filepath.Join(t.TempDir(), "config")
	text := "Host lab*\n  HostName %h.test\n  User stack\nHost *\n  User other\n  Port 2200\n"
	if err := os.WriteFile(file, []byte(text), 0o600); err != nil {
		t.Fatal(err)
	}
	for given, want := range map[string]address{
		"lab1": {"stack", "lab1.test", "2200"}, "me@lab1:22": {"me", "lab1.test", "22"}, "db": {"other", "db", "2200"},
	} {
		if got, err := resolve(t.Context(), Config{SSH: given, SSHConfig: file}); err != nil || got.address != want {
			t.Errorf("%s = %v, %v", given, got, err)
		}
	}
}
