package journal

import (
	"os"
	"strings"
	"testing"

	"cimut/pkg/remote"
)

func TestCheckChangesNothing(t *testing.T) {
	f := newFixture(t)
	report, err := f.Check(t.Context(), []string{f.write("a.py", "a"), f.source + "/absent.py"})
	if err != nil || report.Dir != f.state || report.Holder != "" || report.AfterReboot != "" ||
		len(report.Problems) != 1 || !strings.Contains(report.Problems[0], "absent.py") {
		t.Fatalf("%+v, %v", report, err)
	}
	_, err = os.Stat(f.state)
	f.is(err, os.ErrNotExist)

	_, file := f.mutated()
	report, err = f.Check(t.Context(), nil)
	if err != nil || report.Holder != "holder a" || !report.RestartOwed || strings.Join(report.Mutated, "") != file {
		t.Fatalf("%+v, %v", report, err)
	}
	for dir, want := range map[string]os.FileMode{f.state: 0o755, f.state + "/private": 0o700} {
		if info, _ := os.Stat(dir); info.Mode().Perm() != want {
			t.Errorf("%s has mode %v", dir, info.Mode())
		}
	}
}

func TestUnsafeOrNewerStateIsRefused(t *testing.T) {
	f := newFixture(t)
	refused := func(want string) {
		t.Helper()
		if _, err := f.Acquire(t.Context(), f.terms("a")); err == nil || !strings.Contains(err.Error(), want) {
			t.Fatalf("got %v, want %q", err, want)
		}
	}
	f.must(os.Mkdir(f.state, 0o755))
	f.must(os.Chmod(f.state, 0o777))
	refused("anyone may write")
	f.must(os.Chmod(f.state, 0o755))
	f.must(os.WriteFile(f.state+"/format", []byte("2\n"), 0o644))
	refused("has format 2")
}

func TestHistoryIsBoundedAndSkipsTornRecords(t *testing.T) {
	f := newFixture(t)
	hold, file := f.mutated()
	f.must(hold.Restore(t.Context()))
	history := f.state + "/private/history"
	f.must(os.WriteFile(history, []byte(content(history)+"\ndenied\napplied x 1 {\"who\":\""+strings.Repeat("x", 2<<20)), 0o600))
	const text = "two\nlines, \\n and '$(quotes)'"
	f.must(hold.Apply(t.Context(), []Change{change(file, "old", text)}))
	f.must(hold.Apply(t.Context(), []Change{change(file, text, strings.Repeat("é", maxText))}))
	if size := len(content(history)); size > 2000 {
		t.Errorf("the history has %d bytes", size)
	}
	entries, _, err := f.Log(t.Context())
	if err != nil || len(entries) != 3 {
		t.Fatal(entries, err)
	}
	if e := entries[0]; e.Who != "holder a" || e.File != file || e.Line != 1 || e.Old != "old" || e.New != "new" ||
		e.Outcome != Restored || e.Time.IsZero() || e.Undone.Before(e.Time) {
		t.Errorf("%+v", e)
	}
	if entries[1].New != text || entries[1].Outcome != Mutated || !strings.HasSuffix(entries[2].New, "é…") {
		t.Errorf("%+v", entries[1:])
	}
}

func TestALinkToTheStateIsFollowedOnce(t *testing.T) {
	f := newFixture(t)
	_, file := f.mutated()
	link, other := f.source+"/link", t.TempDir()
	f.must(os.WriteFile(other+"/host.sh", []byte("not ours"), 0o644))
	f.must(os.Symlink(f.state, link))
	terms := f.terms("a")
	terms.RestartScript = "ln -sfn " + remote.Quote(other) + " " + remote.Quote(link)
	_, err := f.Acquire(t.Context(), terms)
	f.must(err)
	_, err = Open(f.client, link).Revoke(t.Context(), false)
	f.must(err)
	f.has(file, "old")
	f.has(link+"/host.sh", "not ours")
	f.clean()
}
