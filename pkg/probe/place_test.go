package probe

import (
	"os"
	"path/filepath"
	"strings"
	"testing"
)

func TestTheBoardLiesInTheResolvedStateDirectory(t *testing.T) {
	b := newBench(t)
	actual, err := filepath.EvalSymlinks(t.TempDir())
	check(t, err)
	b.host.StateDir = filepath.Join(b.dir, "link")
	check(t, os.Symlink(actual, b.host.StateDir))
	// A process's maps name the switch file by its real path.
	if dir, err := b.Board.dir(t.Context()); dir != actual+"/board" {
		t.Errorf("the board is at %q, want it in %s: %v", dir, actual, err)
	}
	for _, b.host.StateDir = range []string{"state", "~/state"} {
		if err := b.Install(t.Context()); err == nil || !strings.Contains(err.Error(), "not an absolute path") {
			t.Errorf("%s: got %v", b.host.StateDir, err)
		}
	}
}
