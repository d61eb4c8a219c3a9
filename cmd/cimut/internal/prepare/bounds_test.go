package prepare

import (
	"os"
	"testing"
)

func TestDenyFollowsALinkOutOfTheSourceRoot(t *testing.T) {
	b := newBench(t)
	must(t, os.Symlink(b.write("etc/keys.conf", "x"), b.dir+"/src/shop/link.py"))
	b.wantProblems(b.load(`deny: ["*.conf"]
faults: [{id: a, file: shop/link.py, original: x, mutated: y}]`), `keys.conf is denied`)
}
