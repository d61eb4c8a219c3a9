package journal

import (
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
)

func TestFileComesBackAsItWas(t *testing.T) {
	f := newFixture(t)
	const original, mutant = "\xef\xbb\xbfcaf\xe9\r\n\x00no final newline", "a much longer mutant\r\n\xff"
	file := f.write(`-odd * \name.py`, original)
	link := f.source + "/link.py"
	f.must(os.Chmod(file, 0o550))
	f.must(os.Symlink(filepath.Base(file), link))
	before, _ := os.Stat(file)

	hold := f.acquire("a")
	f.must(hold.Apply(t.Context(), []Change{change(link, original, mutant)}))
	f.has(file, mutant)
	if during, _ := os.Stat(file); during.Mode() != before.Mode() || os.SameFile(before, during) {
		t.Errorf("the mutant has mode %v, or was written in place", during.Mode())
	}
	f.must(hold.Intact(t.Context()))
	f.must(hold.Restore(t.Context()))
	f.must(hold.Restore(t.Context()))
	f.has(link, original)
	if after, _ := os.Lstat(file); !os.SameFile(before, after) || after.Mode() != before.Mode() || !after.ModTime().Equal(before.ModTime()) {
		t.Error("the original inode did not come back untouched")
	}
	f.must(hold.Settle(t.Context()))
	f.must(hold.Release(t.Context()))
	f.must(hold.Release(t.Context()))
	f.has(f.restarts, "")
	f.clean()
}

func TestWhatRunsIsWhatIsOnDisk(t *testing.T) {
	for name, setting := range map[string]string{"beside the source": "PYTHONPYCACHEPREFIX=", "elsewhere": "PYTHONPYCACHEPREFIX=cache"} {
		t.Run(name, func(t *testing.T) {
			f := newFixture(t)
			python := func(args ...string) string {
				command := exec.Command("python3", append([]string{"-S"}, args...)...)
				command.Dir, command.Env = f.source, append(os.Environ(), setting, "PYTHONDONTWRITEBYTECODE=")
				output, err := command.Output()
				f.must(err)
				return strings.TrimSpace(string(output))
			}
			runs := func(want string) {
				t.Helper()
				if got := python("-c", "import m"); got != want {
					t.Fatalf("version %s ran, want %s", got, want)
				}
				if name == "beside the source" {
					python("-m", "compileall", "-f", "--invalidation-mode", "unchecked-hash", "m.py")
				}
			}
			hold, file := f.acquire("a"), f.write("m.py", "print(1)")
			runs("1")
			for _, version := range []string{"2", "3"} {
				f.must(hold.Restore(t.Context()))
				f.must(hold.Apply(t.Context(), []Change{change(file, "print(1)", "print("+version+")")}))
				runs(version)
			}
			f.must(hold.Restore(t.Context()))
			runs("1")
		})
	}
}

func TestSeveralFilesChangeAllOrNone(t *testing.T) {
	f := newFixture(t)
	hold, stacked := f.mutated()
	first, second := f.write("a.py", "a"), f.write("b.py", "b")
	good := []Change{change(stacked, "new", "newer"), change(first, "a", "A")}
	for name, bad := range map[string]Change{
		"another base": change(second, "not b", "B"),
		"missing":      change(second+"x", "b", "B"),
		"a directory":  change(f.source, "b", "B"),
		"twice":        change(first, "a", "AA"),
		"relative":     change("b.py", "b", "B"),
	} {
		if hold.Apply(t.Context(), append(good[:2:2], bad)) == nil {
			t.Fatalf("%s: accepted", name)
		}
		f.has(stacked, "new")
		f.has(first, "a")
		f.has(second, "b")
		f.must(hold.Intact(t.Context()))
	}
	f.must(hold.Apply(t.Context(), good))
	f.has(stacked, "newer")
	f.has(first, "A")
	f.must(hold.Release(t.Context()))
	f.has(stacked, "old")
	f.has(first, "a")
	f.clean()
}

func TestFailureAfterARenameIsTakenBack(t *testing.T) {
	f := newFixture(t)
	first, second := f.write("a.py", "a"), f.write("b.py", "b")
	f.must(os.MkdirAll(f.source+"/__pycache__/b.x.pyc", 0o755)) // bytecode that cannot be removed
	if f.acquire("a").Apply(t.Context(), []Change{change(first, "a", "A"), change(second, "b", "B")}) == nil {
		t.Fatal("accepted although the old bytecode stays")
	}
	f.has(first, "a")
	f.has(second, "b")
}

func TestSomeoneElsesChangeIsKept(t *testing.T) {
	f := newFixture(t)
	hold, file := f.mutated()
	f.write("m.py", "deployed")
	f.is(hold.Intact(t.Context()), ErrOverwritten)
	f.is(hold.Apply(t.Context(), []Change{change(file, "deployed", "x")}), ErrOverwritten)
	f.is(hold.Restore(t.Context()), ErrOverwritten)
	err := hold.Release(t.Context())
	f.is(err, ErrOverwritten)
	f.has(file, "deployed")
	f.has(f.restarts, "a\n")
	backups, _ := filepath.Glob(f.state + "/private/backup/*")
	if len(backups) != 1 || !strings.Contains(err.Error(), backups[0]) {
		t.Fatalf("%q does not name the backup %q", err, backups)
	}
	f.has(backups[0], "old")

	_, err = f.Revoke(t.Context(), false)
	f.is(err, ErrOverwritten)
	done, err := f.Revoke(t.Context(), true)
	if err != nil || len(done.Kept) != 1 {
		t.Fatal(done, err)
	}
	f.has(file, "deployed")
	f.clean()
}

func TestFileBackAtItsOriginalIsClean(t *testing.T) {
	f := newFixture(t)
	hold, _ := f.mutated()
	f.write("m.py", "old")
	f.is(hold.Intact(t.Context()), ErrGone)
	f.must(hold.Release(t.Context()))
	f.clean()
}

func TestRestoreSurvivesLosingTheSibling(t *testing.T) {
	f := newFixture(t)
	hold, file := f.mutated()
	siblings, _ := filepath.Glob(f.source + "/.cimut-*")
	f.must(os.RemoveAll(siblings[0]))
	f.must(hold.Release(t.Context()))
	f.has(file, "old")
	f.clean()
}

func TestWhatAKilledApplyLeftIsRemoved(t *testing.T) {
	f := newFixture(t)
	hold, file := f.acquire("a"), f.write("m.py", "old")
	f.must(os.WriteFile(f.state+"/private/upload/x-1", []byte("ne"), 0o600))
	f.must(os.WriteFile(f.state+"/private/open/x-2", []byte(file+"\n"+change(file, "old", "").Base+"\nabc"), 0o600))
	f.must(os.WriteFile(f.state+"/private/open/x-3", []byte("/cut/sho"), 0o600))
	f.must(os.Mkdir(f.source+"/.cimut-x-2", 0o700))
	f.must(hold.Release(t.Context()))
	f.has(file, "old")
	f.clean()
}

func TestDeadlineWaitsForAVolumeThatIsAway(t *testing.T) {
	f := newFixture(t)
	_, file := f.mutated()
	f.must(os.Rename(f.source, f.source+".away"))
	f.expire()
	f.eventually("a first try", func() bool { return content(f.restarts) == "a\n" })
	f.must(os.Rename(f.source+".away", f.source))
	f.expire()
	f.clean()
	f.has(file, "old")
	f.has(f.restarts, "a\na\n")
}
