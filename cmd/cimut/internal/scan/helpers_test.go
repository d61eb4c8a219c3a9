package scan

import (
	"errors"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"cimut/pkg/campaign"
	"cimut/pkg/fault"
)

func must(t testing.TB, errs ...error) {
	t.Helper()
	if err := errors.Join(errs...); err != nil {
		t.Fatal(err)
	}
}

func wantError(t *testing.T, err error, want string) {
	t.Helper()
	if err == nil || !strings.Contains(err.Error(), want) {
		t.Errorf("want an error with %q, got %v", want, err)
	}
}

func saveTree(t testing.TB, files map[string]string) string {
	root := t.TempDir()
	for name, text := range files {
		path := filepath.Join(root, name)
		must(t, os.MkdirAll(filepath.Dir(path), 0o755), os.WriteFile(path, []byte(text), 0o644))
	}
	return root
}

func scanDir(t testing.TB, settings campaign.Scan, root string, paths ...string) *Result {
	t.Helper()
	scanner, err := New(settings)
	must(t, err)
	sources, err := scanner.Local(root, paths)
	must(t, err)
	result, err := scanner.Scan(t.Context(), sources)
	must(t, err)
	return result
}

func faultsOf(t *testing.T, settings campaign.Scan, name, source string) []fault.Fault {
	t.Helper()
	scanner, err := New(settings)
	must(t, err)
	faults, err := scanner.scanFile(name, []byte(source))
	must(t, err)
	return faults
}

// applied returns a file with a fault's edits made, each of which must be exactly where it says.
func applied(t *testing.T, source string, edits ...fault.Edit) string {
	t.Helper()
	var splices []fault.Splice
	for _, edit := range edits {
		match, err := fault.Locate([]byte(source), edit)
		if err != nil || match.Drift != "" {
			t.Fatalf("%+v: %v %s", edit, err, match.Drift)
		}
		splices = append(splices, match.Splice)
	}
	mutated, err := fault.Apply([]byte(source), splices)
	must(t, err)
	return string(mutated)
}

func mutantsOf(t *testing.T, settings campaign.Scan, name, source string) (mutants []string) {
	t.Helper()
	for _, f := range faultsOf(t, settings, name, source) {
		mutants = append(mutants, applied(t, source, f.Edit))
	}
	return mutants
}

// corpus returns real sources: those that SCAN_ROOT and SCAN_PATHS name, or else these of Python's standard library.
func corpus(t testing.TB, standard ...string) (root string, paths []string) {
	if root = os.Getenv("SCAN_ROOT"); root != "" {
		return root, strings.Fields(os.Getenv("SCAN_PATHS"))
	}
	output, err := exec.Command("python3", "-c", "import sysconfig; print(sysconfig.get_path('stdlib'))").Output()
	must(t, err)
	return strings.TrimSpace(string(output)), standard
}
