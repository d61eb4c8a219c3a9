// Command cimut-injector runs the injector as a process of its own.
package main

import (
	"cimut/pkg/daemon"
	"cimut/services/injector"
)

func main() { daemon.Main("injector", nil, injector.Run) }
