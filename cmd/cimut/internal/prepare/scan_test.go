package prepare

import (
	"strings"
	"testing"
)

func TestAScanSectionMakesTheFaults(t *testing.T) {
	b := newBench(t)
	b.write("src/shop/broken.py", "def (:\n")
	b.write("src/shop/tests/cart.py", cartSource)
	b.write("src/shop/denied.py", cartSource)
	p, notes, err := b.plan(b.load("scan: {paths: [shop], sample: 3, spread: true}\ndeny: [denied.py]\n"))
	must(t, err)
	if len(p.Faults) != 3 || p.Provenance.Population != 4 || !strings.Contains(strings.Join(notes, "\n"), "skipped shop/broken.py") {
		t.Fatalf("%d of %d faults; notes: %q", len(p.Faults), p.Provenance.Population, notes)
	}
	for _, f := range p.Faults {
		if f.File != "shop/cart.py" || f.Function != "total" || !f.Probe.Switchable {
			t.Errorf("got %+v", f)
		}
	}
}

func TestMistakesInAScanSection(t *testing.T) {
	b := newBench(t)
	for section, want := range map[string]string{
		"{paths: [shpo]}":                    `c.yaml:5: scan: no host of target .* has .*/src/shpo`,
		"{paths: [shop], operators: [hnag]}": `c.yaml:5: scan: unknown operator "hnag"`,
		"{paths: [shop], functions: [none]}": `c.yaml:5: scan: no fault fits`,
	} {
		b.wantProblems(b.load("scan: "+section+"\n"+twoFaults), want)
	}
}
