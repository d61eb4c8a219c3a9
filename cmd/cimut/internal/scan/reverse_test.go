package scan

import (
	"path/filepath"
	"strings"
	"testing"
)

const (
	fixedCart  = "def total(prices):\n    check(prices)\n    return sum(prices)\n\n\n\n\ndef tax():\n    return 0.2\n"
	brokenCart = "def total(prices):\n    return sum(prices)\n\n\n\n\ndef tax():\n    return 2\n"
	cartHunks  = "@@ -1,2 +1,3 @@\n def total(prices):\n+    check(prices)\n     return sum(prices)\n@@ -7,2 +8,2 @@\n def tax():\n-    return 2\n+    return 0.2\n"
	oneLine    = "@@ -1 +1 @@\n-a\n+b\n"
)

func gitDiff(name, hunks string) string {
	return strings.ReplaceAll("diff --git a/F b/F\n--- a/F\n+++ b/F\n", "F", name) + hunks
}

func reverse(t *testing.T, patch string, lookup Lookup) (*Result, error) {
	return Reverse(filepath.Join(saveTree(t, map[string]string{"fix.patch": patch}), "fix.patch"), nil, lookup)
}

func holding(content string) Lookup {
	return func(string) ([]byte, error) { return []byte(content), nil }
}

func TestAReversedFixBringsTheBugBack(t *testing.T) {
	git := "Subject: Fix it\n\n" + gitDiff("shop/cart.py", cartHunks) + gitDiff("shop/tests/cart.py", oneLine) + gitDiff("releasenotes/notes/a.yaml", oneLine)
	for _, patch := range []string{
		git, "\ufeff" + strings.ReplaceAll(gitDiff("shop/cart.py", cartHunks), "\n", "\r\n"),
		strings.ReplaceAll(git, "\n", "  \n"), strings.ReplaceAll(git, "\n", "\r"),
		"--- old/shop/cart.py\t2020-01-01\n+++ new/shop/cart.py\t2020-01-02\n" + cartHunks, "--- shop/cart.py.orig\n+++ shop/cart.py\n" + cartHunks,
	} {
		result, err := reverse(t, patch, nil)
		must(t, err)
		edits := readBack(t, result, "yaml")[0].Edits
		if got := applied(t, fixedCart, edits...); got != brokenCart || edits[0].File != "shop/cart.py" {
			t.Errorf("%q gives %q in %s", patch, got, edits[0].File)
		}
	}
}

func TestSeveralFilesMakeOneFault(t *testing.T) {
	result, err := reverse(t, gitDiff("a.py", oneLine)+gitDiff("b.conf", oneLine), nil)
	must(t, err)
	if f := result.Faults[0]; len(result.Faults) != 1 || f.ID != "reverse-fix" || len(f.Edits) != 2 || f.Edits[1].File != "b.conf" {
		t.Errorf("got %+v", result.Faults)
	}
}

func TestAFixIsFoundInALaterVersion(t *testing.T) {
	later := strings.NewReplacer("def total(prices)", "import os\ndef total(prices, tax)").Replace
	result, err := reverse(t, gitDiff("cart.py", cartHunks), holding(later(fixedCart)))
	must(t, err)
	if got := applied(t, later(fixedCart), result.Faults[0].Edits...); got != later(brokenCart) {
		t.Errorf("got %q", got)
	}
	_, err = reverse(t, gitDiff("cart.py", cartHunks), holding(brokenCart))
	wantError(t, err, "cart.py: the hunk at line 1: its fixed lines are not in the file")
}

func TestBadPatchesAreRefused(t *testing.T) {
	for patch, want := range map[string]string{
		"hello\n": "not a patch",
		gitDiff("a.py", "@@ -1,5 +1,5 @@\n-a\n+b\n"):   "not a valid patch: line",
		gitDiff("tests/a.py", oneLine):                 "changes no source file",
		gitDiff("a.py", "@@ -2 +1,0 @@\n-a\n"):         "no context",
		strings.Repeat(gitDiff("a.py", oneLine), 2):    "twice",
		"--- a.py\n+++ /dev/null\n@@ -1 +0,0 @@\n-a\n": "deleted",
	} {
		_, err := reverse(t, patch, nil)
		wantError(t, err, want)
	}
}
