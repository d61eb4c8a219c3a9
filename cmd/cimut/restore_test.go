package main

import (
	"os"
	"testing"
	"time"

	"cimut/cmd/cimut/internal/exit"
	"cimut/pkg/fault"
	"cimut/pkg/journal"
	"cimut/pkg/remote"
)

func TestRestoreThatIsCutOffExitsDirty(t *testing.T) {
	h, file := loopbackHostCommands(t)
	h.write(file, "a")
	client := remote.New(h.config)
	defer client.Close()
	// The restart lasts for as long as its mark is there, once.
	mark := file + ".restarting"
	restart := "mark=" + remote.Quote(mark) + `; mkdir "$mark.once" || exit 0; touch "$mark"; while [ -e "$mark" ]; do sleep 0.02; done`
	hold, err := journal.Open(client, h.stateDir).Acquire(t.Context(), journal.Terms{Owner: "run", Deadline: time.Hour, RestartScript: restart})
	if err == nil {
		err = hold.Apply(t.Context(), []journal.Change{{Path: file, Base: fault.Hash([]byte("a")), Content: []byte("b")}})
	}
	if err != nil {
		t.Fatal(err)
	}
	go func() {
		for ; t.Context().Err() == nil; time.Sleep(10 * time.Millisecond) {
			if _, err := os.Stat(mark); err == nil {
				h.server.Cut()
				os.Remove(mark)
				return
			}
		}
	}()
	h.expect(exit.Dirty, "run again: cimut restore", "restore")
	h.expect(exit.Done, "", "restore")
	h.holds(file, "a")
	h.server.Close()
	h.expect(exit.Failed, "", "restore")
}
