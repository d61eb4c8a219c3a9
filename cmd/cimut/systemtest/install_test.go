//go:build integration && slow

package systemtest

import (
	"os"
	"path/filepath"
	"testing"
	"time"

	"cimut/pkg/testkit/docs"
)

// publicDir is a directory that any user can enter, unlike t.TempDir.
func publicDir(t *testing.T) string {
	dir := must(os.MkdirTemp("", "cimut-install"))
	t.Cleanup(func() { check(t, os.RemoveAll(dir)) })
	check(t, os.Chmod(dir, 0o755))
	return dir
}

// demoAsNobody runs an installed program with nothing of the checkout or of root's environment.
func demoAsNobody(t *testing.T, program string) {
	home := publicDir(t)
	launch(t, "/usr/bin/chown", "nobody", home).exits(0)
	launch(t, "/usr/bin/setpriv", "--reuid=nobody", "--regid=nogroup", "--clear-groups",
		"env", "-i", "-C", home, "HOME="+home, "PATH=/usr/bin:/bin", program, "demo").exits(0, "explicit-error", "functional-impact")
	launch(t, "/usr/bin/pgrep", "--full", home).exits(1)
}

func TestInstallFromAClone(t *testing.T) {
	dir := publicDir(t)
	commit := launch(t, "/usr/bin/git", "-C", docs.Root(), "rev-parse", "HEAD").exits(0).stdout.String()
	newUser(t).types(dir, "git clone -q file://"+docs.Root()+" clone", "cd clone", "export GOFLAGS=-buildvcs=auto GOBIN="+dir+" PATH="+dir+":$PATH",
		docs.Blocks(t, "docs/install.md", "sh")[0], "cd ..", "rm -rf clone").exitsWithin(9*time.Minute, 0, "devel-"+commit[:12])
	demoAsNobody(t, filepath.Join(dir, "cimut"))
}

func TestInstallFromARelease(t *testing.T) {
	u, dir := newUser(t), publicDir(t)
	u.types(docs.Root(), "DIST="+dir+" deploy/release v1.2.0-rc1").exitsWithin(9*time.Minute, 0)
	u.types(dir, `sha256sum --check cimut-1.2.0-rc1.sha256
		dpkg-deb --field *.deb Version
		dpkg-deb --extract *.deb deb
		tar -xf *.tar.gz
		diff -r deb/usr cimut-1.2.0-rc1
		cd deb/usr
		for program in bin/*; do "$program" --version | grep -F 1.2.0-rc1; done
		bash -n share/bash-completion/completions/cimut
		ls lib/systemd/system/cimut@.service share/doc/cimut/docs/tutorial.md`).exits(0, "1.2.0~rc1", "cimut-injector", "cimut-dashboard")
	demoAsNobody(t, filepath.Join(dir, "deb/usr/bin/cimut"))
}
