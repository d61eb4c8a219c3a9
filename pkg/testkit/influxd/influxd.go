// Package influxd runs a real InfluxDB 1.8 on loopback, for integration tests.
package influxd

import (
	"encoding/json"
	"fmt"
	"net"
	"net/http"
	"net/url"
	"os"
	"os/exec"
	"path/filepath"
	"syscall"
	"testing"
	"time"
)

const configuration = `reporting-disabled = true
bind-address = "127.0.0.1:0"
[meta]
dir = "%[1]s/meta"
[data]
dir = "%[1]s/data"
wal-dir = "%[1]s/wal"
[monitor]
store-enabled = false
[http]
bind-address = %[2]q
log-enabled = false
`

// Server is a running influxd with one empty database.
type Server struct {
	URL string
	// Bucket is the database's name.
	Bucket string

	dir     string
	process *exec.Cmd
}

// Series is one table of a query's result. The first column is the time, in milliseconds.
type Series struct {
	Name    string            `json:"name"`
	Tags    map[string]string `json:"tags"`
	Columns []string          `json:"columns"`
	Values  [][]any           `json:"values"`
}

// Start runs the influxd on PATH until the test ends.
func Start(t testing.TB) *Server {
	t.Helper()
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		t.Fatal(err)
	}
	address := listener.Addr().String()
	listener.Close()
	s := &Server{URL: "http://" + address, Bucket: "cimut", dir: t.TempDir()}
	if err := os.WriteFile(filepath.Join(s.dir, "conf"), fmt.Appendf(nil, configuration, s.dir, address), 0o600); err != nil {
		t.Fatal(err)
	}
	t.Cleanup(s.Stop)
	s.Restart(t)
	s.Query(t, "CREATE DATABASE "+s.Bucket)
	return s
}

// Stop kills the server. What it acknowledged stays on disk.
func (s *Server) Stop() {
	if s.process != nil {
		_ = s.process.Process.Kill()
		_ = s.process.Wait()
		s.process = nil
	}
}

// Restart starts the server anew, with the same address and data.
func (s *Server) Restart(t testing.TB) {
	t.Helper()
	s.Stop()
	log, err := os.Create(filepath.Join(s.dir, "log"))
	if err != nil {
		t.Fatal(err)
	}
	defer log.Close()
	process := exec.Command("influxd", "run", "-config", filepath.Join(s.dir, "conf"))
	process.Stderr = log
	process.SysProcAttr = &syscall.SysProcAttr{Pdeathsig: syscall.SIGKILL}
	if err := process.Start(); err != nil {
		t.Fatalf("%v; get it with: go install github.com/influxdata/influxdb/cmd/influxd@v1.8.10", err)
	}
	s.process = process
	for deadline := time.Now().Add(time.Minute); time.Now().Before(deadline); time.Sleep(20 * time.Millisecond) {
		if response, err := http.Get(s.URL + "/ping"); err == nil {
			response.Body.Close()
			return
		}
	}
	output, _ := os.ReadFile(log.Name())
	t.Fatalf("influxd did not start:\n%s", output)
}

// Query runs one InfluxQL statement, and fails the test if the server refuses it.
func (s *Server) Query(t testing.TB, influxql string) []Series {
	t.Helper()
	response, err := http.PostForm(s.URL+"/query", url.Values{"db": {s.Bucket}, "q": {influxql}, "epoch": {"ms"}})
	if err != nil {
		t.Fatal(err)
	}
	defer response.Body.Close()
	var answer struct {
		Error   string
		Results []struct {
			Error  string
			Series []Series
		}
	}
	err = json.NewDecoder(response.Body).Decode(&answer)
	if err != nil || len(answer.Results) != 1 || answer.Results[0].Error != "" {
		t.Fatalf("%s: %+v %v", influxql, answer, err)
	}
	return answer.Results[0].Series
}
