package prepare

import (
	"fmt"
	"strings"

	"cimut/pkg/display"
	"cimut/pkg/plan"
)

// Summary says in a few lines what a plan holds.
func Summary(p *plan.Plan) string {
	var text strings.Builder
	for _, t := range p.Campaign.Targets {
		fmt.Fprintf(&text, "target %s: %s, %s\n", t.Name, display.Count(len(t.Hosts), "host"), display.Count(len(p.Services[t.Name]), "service"))
	}
	var broken []string
	for _, f := range p.Faults {
		if f.DoesNotCompile {
			broken = append(broken, f.ID)
		}
	}
	if len(broken) > 0 {
		fmt.Fprintf(&text, "will run, but not compile: %s\n", strings.Join(broken, ", "))
	}
	fmt.Fprintf(&text, "%s is ready: %s in %s, %s\n", p.Campaign.Name,
		display.Count(len(p.Faults), "fault"), display.Count(len(p.Sources), "file"), display.Count(len(p.Faults)*p.Campaign.Repeats, "experiment"))
	return text.String()
}
