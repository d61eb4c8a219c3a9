package daemon

import (
	"encoding/json"
	"fmt"
	"net"
	"net/http"
	"runtime"
	"runtime/metrics"
	"time"

	"cimut/pkg/bus"
)

// HealthHelp describes the flag that gives ServeHealth its address.
const HealthHelp = "`address` on which to answer GET /healthz, such as 127.0.0.1:8081"

// Health is the answer to GET /healthz. Its status is 503 while NATS cannot be reached.
type Health struct {
	Connected  bool   `json:"connected"`
	Goroutines int    `json:"goroutines"`
	HeapBytes  uint64 `json:"heap_bytes"`
}

// ServeHealth answers on an address until stop is called. With no address it does nothing.
func ServeHealth(address string, b *bus.Bus) (stop func(), err error) {
	if address == "" {
		return func() {}, nil
	}
	listener, err := net.Listen("tcp", address)
	if err != nil {
		return nil, fmt.Errorf("--health: %w", err)
	}
	routes := http.NewServeMux()
	routes.HandleFunc("GET /healthz", func(w http.ResponseWriter, _ *http.Request) {
		heap := []metrics.Sample{{Name: "/gc/heap/live:bytes"}}
		metrics.Read(heap)
		health := Health{Connected: b.Connected(), Goroutines: runtime.NumGoroutine(), HeapBytes: heap[0].Value.Uint64()}
		w.Header().Set("Content-Type", "application/json")
		if !health.Connected {
			w.WriteHeader(http.StatusServiceUnavailable)
		}
		_ = json.NewEncoder(w).Encode(health) // the client has gone
	})
	server := &http.Server{Handler: routes, ReadHeaderTimeout: 5 * time.Second}
	go func() { _ = server.Serve(listener) }()
	return func() { _ = server.Close() }, nil
}
