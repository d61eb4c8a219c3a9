//go:build integration

package systemtest

import (
	"os"
	"path/filepath"
	"strings"
	"testing"
)

// types runs commands in a directory as the user would, and stops at the first that fails.
func (u *user) types(dir string, commands ...string) *process {
	u.Helper()
	return launch(u.T, "/usr/bin/env", "-C", dir, "PATH="+binDir+":"+os.Getenv("PATH"), "CIMUT_DATA_DIR="+u.dataDir,
		"bash", "-euxc", strings.Join(commands, "\n"))
}

func putOnPath(t *testing.T, name, script string) {
	dir := t.TempDir()
	check(t, os.WriteFile(filepath.Join(dir, name), []byte("#!/bin/sh\n"+script+"\n"), 0o755))
	t.Setenv("PATH", dir+":"+os.Getenv("PATH"))
}
