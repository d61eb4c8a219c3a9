package journal

import (
	"os"
	"os/exec"
	"testing"
)

func TestARestartCountsWhenNobodyListens(t *testing.T) {
	f := newFixture(t)
	f.mutated()
	reader, writer, err := os.Pipe()
	f.must(err)
	defer writer.Close()
	reader.Close()
	restore := exec.Command("sh", f.state+"/host.sh", f.state, "restore")
	restore.Stdout = writer
	f.must(restore.Run())
	f.has(f.restarts, "a\n")
	f.clean()
}

func TestCronLinesStayOwedUntilRemoved(t *testing.T) {
	f := newFixture(t)
	f.acquire("a")
	const own, all = "0 3 * * * true\n", "0 3 * * * true\n@reboot x # cimut-deadline\n"
	table := f.write("table", all)
	f.must(os.Chmod(f.write("crontab", `#!/bin/sh
case $1 in "$BROKEN") exit 1 ;; -l) cat "$TABLE" ;; -) cat >"$TABLE" ;; -r) rm "$TABLE" ;; esac`), 0o755))
	f.must(os.WriteFile(f.state+"/private/cron", nil, 0o600))
	restore := func(broken string) error {
		command := exec.Command("sh", "-c", program, "sh", f.state, "restore")
		command.Env = append(os.Environ(), "PATH="+f.source+":"+os.Getenv("PATH"), "TABLE="+table, "BROKEN="+broken)
		return command.Run()
	}
	for _, broken := range []string{"-", "-l"} {
		if restore(broken) == nil {
			t.Errorf("no failure although crontab %s failed", broken)
		}
		f.has(table, all)
	}
	f.must(restore(""))
	f.has(table, own)
}
