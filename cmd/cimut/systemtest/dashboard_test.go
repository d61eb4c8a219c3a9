//go:build integration

package systemtest

import (
	"encoding/xml"
	"fmt"
	"net/http"
	"net/http/httptest"
	"path/filepath"
	"regexp"
	"strings"
	"sync"
	"syscall"
	"testing"

	"github.com/chromedp/chromedp"

	"cimut/cmd/cimut/internal/demo"
)

const (
	markup  = `</script><img src=x onerror=alert(1)>`
	formula = "=1+1"
)

// heldCampaign has three faults, of which one logs markup. Its workload waits until release is called.
func (s *stage) heldCampaign() (file string, release func()) {
	released := make(chan struct{})
	release = sync.OnceFunc(func() { close(released) })
	gate := httptest.NewServer(http.HandlerFunc(func(http.ResponseWriter, *http.Request) { <-released }))
	s.Cleanup(gate.Close)
	s.Cleanup(release)
	settings, faults := demo.Settings(s.shop, s.targets...), s.faults("crash", "error", "harmless")
	faults[1].Mutated = fmt.Sprintf("item[%q]", markup)
	for i, class := range []string{formula, markup, markup} {
		faults[i].Labels = map[string]string{"class": class}
	}
	settings["name"], settings["faults"] = "shown", faults
	file = filepath.Join(s.TempDir(), "campaign.yaml")
	workload := strings.Replace(ordering, "20s\n  http:\n", "3m\n  http:\n    - {name: gate, url: \""+gate.URL+"\"}\n", 1)
	check(s.T, demo.Write(file, workload, settings))
	return file, release
}

func addressIn(t *testing.T, output *text) (address string) {
	eventually(t, "the dashboard's address is printed", func() bool {
		address = regexp.MustCompile(`http://127\.0\.0\.1:\d+/`).FindString(output.String())
		return address != ""
	})
	return address
}

func TestTheDashboardFollowsALiveCampaignAndItsReportOpensOffline(t *testing.T) {
	s := newStage(t)
	file, release := s.heldCampaign()
	server := s.cimut("dashboard", "--listen", "127.0.0.1:0")
	b := newTab(t)
	b.do(chromedp.Navigate(addressIn(t, &server.stdout)))
	b.shows("#view", "No campaign is stored")

	// The page is never reloaded: all that follows reaches it by itself.
	run := s.cimut("run", file, "--dashboard")
	b.shows("#heading", "running")
	b.shows(".stat", "0 of 3")
	b.press("#tabs a", "Services")
	b.shows("tbody tr", "shopworker●active")
	b.press("#tabs a", "Overview")
	b.shows(".stat", "0 of 3")
	beside := must(http.DefaultClient.Do(must(http.NewRequestWithContext(t.Context(), http.MethodGet, addressIn(t, &run.stderr)+"api/runs", nil))))
	if check(t, beside.Body.Close()); beside.StatusCode != http.StatusOK {
		t.Errorf("run --dashboard answers %s", beside.Status)
	}
	release()
	run.exits(0)
	b.shows(".stat", "3 of 3")
	b.shows("#heading", "finished")
	b.tour()
	b.shows("figure h2", "Mean memory per process")

	server.signal(syscall.SIGINT)
	server.exits(0)
	b.shows("#connection", "Not connected")
	b.shows("tbody tr", "shopworker")

	export, page := filepath.Join(t.TempDir(), "export"), filepath.Join(t.TempDir(), "report.html")
	s.cimut("export", export).exits(0)
	s.cimut("report", export, "--format", "html", "-o", page).exits(0)
	b.do(chromedp.Navigate("file://" + page))
	b.shows(".stat", "3 of 3")
	b.tour()
	b.await(`performance.getEntriesByType("resource").length === 0`)
}

// tour goes through every view of the held campaign with the keyboard, and ends at the services.
func (b *tab) tour() {
	b.Helper()
	visit := func(selector, label, shown string, texts ...string) {
		b.Helper()
		b.press(selector, label)
		b.shows(shown, texts...)
		b.await(`document.images.length === 0`)
	}
	visit(".tile", "explicit-error", "#matches", "1 of 3")
	visit("#view a", "Clear the filters", "#matches", "3 of 3")
	// Unlike a keyboard, chromedp types the slash even though the page has taken the key.
	b.do(chromedp.KeyEvent("/\bkeyerror"))
	b.shows("#matches", "1 of 3")
	b.await(`location.hash.endsWith("?q=keyerror")`)
	visit("tbody a", "error", "details pre", "Traceback", markup)
	b.shows(".diff ins", markup)

	// A link leads straight to its view.
	b.do(chromedp.Reload())
	b.shows(".reason", "step order")
	b.shows("figure text", "inject", "restore", "worker", "order", "api-error")
	visit("#tabs a", "Rates", "tbody a", markup, formula)
	visit("#tabs a", "Failure modes", "figure h2", "Failure modes", "Propagation")
	visit("#tabs a", "Figures", "figure h2", "Explicit error against functional impact", "Services per fault: "+markup)
	if table := b.download("CSV"); !strings.Contains(table, "\n'"+formula+",explicit-error,1,1,1,") {
		b.Errorf("the chart's CSV:\n%s", table)
	}
	before := b.download("SVG")
	b.press("#theme", "Theme")
	if err := xml.Unmarshal([]byte(before), new(struct{})); err != nil || !strings.Contains(before, ` color="rgb(`) || before == b.download("SVG") {
		b.Errorf("the chart's SVG must stand alone, in the theme's colours: %v\n%s", err, before)
	}
	visit("#tabs a", "Services", "tbody tr", "shopapi●active", "shopworker●active")
}
