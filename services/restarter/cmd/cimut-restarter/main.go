// Command cimut-restarter runs the restarter as a process of its own.
package main

import (
	"cimut/pkg/daemon"
	"cimut/services/restarter"
)

func main() { daemon.Main("restarter", nil, restarter.Run) }
