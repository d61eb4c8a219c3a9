package main

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"cimut/pkg/campaign"
)

func TestScanWritesAFaultFile(t *testing.T) {
	dir := t.TempDir()
	if err := os.WriteFile(filepath.Join(dir, "a.py"), []byte("def f():\n    one()\n    two()\n"), 0o644); err != nil {
		t.Fatal(err)
	}
	out := filepath.Join(dir, "faults.json")
	scan := func(args string) error {
		return execute(t.Context(), append([]string{"scan", "--root", dir, "-o", out}, strings.Fields(args)...))
	}
	if err := scan(". --operators missing-call --sample 1 --seed 3"); err != nil {
		t.Fatal(err)
	}
	for _, wrong := range []string{"", "b.py", ". --sample 0", ". --spread", ". --format csv", ". --operators no", "--reverse none.patch"} {
		if scan(wrong) == nil {
			t.Errorf("%q was accepted", wrong)
		}
	}
	if faults, err := campaign.ReadFaults(out); err != nil || len(faults) != 1 || faults[0].File != "a.py" || faults[0].Mutated != "pass" {
		t.Errorf("got %+v, %v", faults, err)
	}
}
