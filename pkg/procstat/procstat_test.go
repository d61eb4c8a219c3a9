package procstat

import (
	"os"
	"strings"
	"testing"
)

func TestParse(t *testing.T) {
	const line = "42 (a) Z (b) D 7 42 42 0 -1 64 0 0 0 0 7 3 20 1 20 0 1 0 999 0 55"
	want := Process{PID: 42, Parent: 7, state: "D", Forked: true, Own: 10, Reaped: 21, Started: 999, Pages: 55}
	if got, ok := Parse(line); !ok || got != want || !got.Runnable() {
		t.Errorf("got %+v, %v", got, ok)
	}
	for _, refused := range []string{"", "cpu 1 2 3", line[:40], "x" + line, strings.Replace(line, " D ", " Z ", 1)} {
		if got, ok := Parse(refused); ok {
			t.Errorf("%q gave %+v", refused, got)
		}
	}
}

func TestParseReadsThisKernel(t *testing.T) {
	line, err := os.ReadFile("/proc/self/stat")
	if got, ok := Parse(string(line)); !ok || got.PID != os.Getpid() || got.Parent != os.Getppid() || got.Pages == 0 {
		t.Errorf("got %+v, %v", got, err)
	}
}
