package prepare

import (
	"strings"
	"testing"
)

func TestDiffsShowNoSecretsButStayReadable(t *testing.T) {
	b := newBench(t)
	b.write("src/shop.conf", "password = hunter2\nworkers = 4\nurl = mysql://shop:hunter2@db/shop\n# card-1234\n")
	b.write("src/keys.py", "SECRET_KEY = 'hunter2'\ntoken = fetch(1)\n")
	p, _, err := b.plan(b.load(`mask: ['card-\d+']
faults:
  - {id: conf, file: shop.conf, original: "= 4", mutated: "= 0"}
  - {id: code, file: keys.py, original: "(1)", mutated: "(2)"}
`))
	must(t, err)
	for i, want := range []string{
		" password = ***\n-workers = 4\n+workers = 0\n url = mysql://shop:***@db/shop\n # ***\n",
		" SECRET_KEY = '***'\n-token = fetch(1)\n+token = fetch(2)\n",
	} {
		if got := p.Faults[i].Diff; !strings.HasSuffix(got, want) {
			t.Errorf("got\n%s\nwant it to end in\n%s", got, want)
		}
	}
}
