//go:build integration

package probe

import (
	"errors"
	"os"
	"path/filepath"
	"testing"
)

func TestServicesOfSeveralUsers(t *testing.T) {
	if os.Geteuid() != 0 {
		t.Fatal("this test needs root")
	}
	b, ctx := newBench(t), t.Context()
	check(t, os.Chmod(filepath.Dir(b.dir), 0o755))
	check(t, os.Chmod(b.dir, 0o755))
	api, worker := b.start("api"), b.start("worker")
	// The interpreter's own library may be closed to these users.
	const imports = "import collections.abc, mmap, struct, typing; "
	api.do(imports + "os.setgid(60001); os.setuid(60001)")
	worker.do(imports + "os.setgid(60002); os.setuid(60002)")
	check(t, b.Install(ctx))

	check(t, os.Chmod(b.dir, 0o700))
	if _, err := b.Loaders(ctx); !errors.Is(err, ErrUnmapped) {
		t.Errorf("with the board behind a closed directory: %v", err)
	}
	check(t, os.Chmod(b.dir, 0o755))

	check(t, b.Arm(ctx, 1))
	if a, w := api.do("import one; out = one.on(1)"), worker.do("import two; out = two.on(1), two.on(2)"); a != "1" || w != "(1, 0)" {
		t.Errorf("the switches are %s and %s", a, w)
	}
	b.wantHits(b.Take(ctx))(1, 2, 7)
	b.wantLoaders("map[one:[api] two:[worker]]")
	check(t, b.Acknowledged(ctx))
	const writable = `board = "it's state/board/"; out = sorted(f for f in os.listdir(board) + ["."] if os.access(board + f, os.W_OK))`
	if got := api.do(writable); got != "['hits.60001', 'loads.60001']" {
		t.Errorf("api may write %s", got)
	}
}
