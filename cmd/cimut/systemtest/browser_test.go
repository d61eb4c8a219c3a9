//go:build integration

package systemtest

import (
	"context"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/chromedp/cdproto/browser"
	"github.com/chromedp/chromedp"
)

// tab is a page in headless Chromium. An exception, or a breach of the page's security policy, fails the test.
type tab struct {
	*testing.T
	ctx       context.Context //nolint:containedctx // chromedp keeps the tab in it
	downloads string
}

func newTab(t *testing.T) *tab {
	program, err := exec.LookPath("chromium")
	check(t, err)
	b := &tab{T: t, downloads: t.TempDir()}
	ctx, stop := chromedp.NewExecAllocator(context.WithoutCancel(t.Context()), append(chromedp.DefaultExecAllocatorOptions[:],
		chromedp.ExecPath(program), chromedp.DisableGPU, chromedp.WSURLReadTimeout(patience), chromedp.Flag("no-sandbox", os.Geteuid() == 0),
		chromedp.Flag("disable-quic", true), chromedp.Flag("disable-component-update", true), chromedp.WindowSize(1280, 900))...)
	t.Cleanup(stop)
	b.ctx, _ = chromedp.NewContext(ctx) // it ends with the allocator
	_, err = chromedp.Call(b.ctx, browser.SetDownloadBehavior, browser.SetDownloadBehaviorParams{
		Behavior: browser.SetDownloadBehaviorBehaviorAllow, DownloadPath: b.downloads,
	})
	check(t, err)
	var complaints text
	messages := chromedp.Console(b.ctx)
	go func() {
		for message, err := range messages {
			if err == nil && (message.Type == chromedp.ConsoleException || strings.Contains(message.Text, "Content Security Policy")) {
				fmt.Fprintln(&complaints, message.Text)
			}
		}
	}()
	t.Cleanup(func() {
		if complaints.String() != "" {
			t.Errorf("the page complained:\n%s", complaints.String())
		}
		if t.Failed() {
			shown, _ := chromedp.Run(b.ctx, chromedp.Evaluate[string](`location.href + "\n" + document.body.innerText`))
			t.Log(shown)
		}
	})
	return b
}

func (b *tab) do(steps ...chromedp.Action[chromedp.Void]) {
	b.Helper()
	ctx, cancel := context.WithTimeout(b.ctx, patience)
	defer cancel()
	check(b.T, chromedp.Do(ctx, steps...))
}

// await polls an expression until it is true. An error counts as false, since the page may be loading.
func (b *tab) await(expression string, args ...any) {
	b.Helper()
	expression = fmt.Sprintf(expression, args...)
	eventually(b.T, expression, func() bool {
		holds, _ := chromedp.Run(b.ctx, chromedp.Evaluate[bool]("Boolean("+expression+")"))
		return holds
	})
}

// shows waits until the elements that match a selector hold all the texts.
func (b *tab) shows(selector string, texts ...string) {
	b.Helper()
	for _, wanted := range texts {
		b.await(`document.body.dataset.shown === location.hash && [...document.querySelectorAll(%q)].some(e => e.textContent.includes(%q))`, selector, wanted)
	}
}

// press activates, with the Enter key, the first element that matches a selector and holds a text.
func (b *tab) press(selector, label string) {
	b.Helper()
	b.await(`([...document.querySelectorAll(%q)].find(e => e.textContent.includes(%q)).focus(), true)`, selector, label)
	b.do(chromedp.KeyEvent("\r"))
}

// download presses the first chart's button for a format, and returns the file.
func (b *tab) download(format string) string {
	b.Helper()
	b.press("figure button", format)
	var files []string
	eventually(b.T, "the download is there", func() bool {
		files = must(filepath.Glob(filepath.Join(b.downloads, "*."+strings.ToLower(format))))
		return len(files) > 0 && must(os.Stat(files[0])).Size() > 0
	})
	defer os.Remove(files[0])
	return string(must(os.ReadFile(files[0])))
}
