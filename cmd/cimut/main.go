// Command cimut injects software faults into a running system and says what each one did.
package main

import (
	"context"
	"fmt"
	"os"
	"os/signal"
	"syscall"

	"cimut/cmd/cimut/internal/exit"
	"cimut/pkg/secret"
)

func main() {
	// A closed terminal ends the work the way Ctrl-C does, with the hosts restored.
	signals := []os.Signal{os.Interrupt, syscall.SIGTERM}
	if !signal.Ignored(syscall.SIGHUP) { // nohup ignores it
		signals = append(signals, syscall.SIGHUP)
	}
	// A closed pipe must not kill the process while a fault is in.
	signal.Notify(make(chan os.Signal, 1), syscall.SIGPIPE)
	ctx, stop := signal.NotifyContext(context.Background(), signals...)
	err := execute(ctx, os.Args[1:])
	stop()
	if err != nil {
		fmt.Fprintln(os.Stderr, "cimut:", secret.Mask(err.Error()))
	}
	os.Exit(int(exit.Of(err)))
}
