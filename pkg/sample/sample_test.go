package sample_test

import (
	"context"
	"io"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"cimut/pkg/sample"
)

func start(t testing.TB) *sample.Shop {
	t.Helper()
	shop, err := sample.Start(t.Context(), filepath.Join(t.TempDir(), "the shop's place"))
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() {
		if err := shop.Stop(); err != nil {
			t.Error(err)
		}
	})
	return shop
}

func expect(t *testing.T, shop *sample.Shop, method, path, body string, status int, contains string) {
	t.Helper()
	request, _ := http.NewRequestWithContext(t.Context(), method, shop.URL+path, strings.NewReader(body))
	response, err := http.DefaultClient.Do(request)
	if err != nil {
		t.Fatal(err)
	}
	defer response.Body.Close()
	text, _ := io.ReadAll(response.Body)
	if response.StatusCode != status || !strings.Contains(string(text), contains) {
		t.Fatalf("%s %s = %d %s, want %d with %s", method, path, response.StatusCode, text, status, contains)
	}
}

func restart(t testing.TB, shop *sample.Shop, service string) {
	t.Helper()
	if output, err := exec.Command("sh", shop.Ctl, "restart", service).CombinedOutput(); err != nil {
		t.Fatalf("%v: %s", err, output)
	}
	if err := shop.Wait(t.Context()); err != nil {
		t.Fatal(err)
	}
}

func TestAnOrderTakesStockAndCancellingGivesItBack(t *testing.T) {
	shop := start(t)
	expect(t, shop, "GET", "/items", "", 200, `"apple"`)
	expect(t, shop, "POST", "/orders", `{"item": "apple", "quantity": 2}`, 201, `"total": 400`)
	expect(t, shop, "GET", "/orders/1?wait", "", 200, `"fulfilled"`)
	expect(t, shop, "GET", "/items/apple", "", 200, `"stock": 98`)
	expect(t, shop, "GET", "/refunds/1?days=3", "", 200, `"refund": 100`)
	expect(t, shop, "DELETE", "/orders/1", "", 200, `"cancelled"`)
	expect(t, shop, "GET", "/items/apple", "", 200, `"stock": 100`)
	expect(t, shop, "GET", "/orders/1", "", 404, "no such order")
	expect(t, shop, "POST", "/orders", `{"item": "apple", "quantity": 0}`, 400, "quantity")
	expect(t, shop, "GET", "/slow?ms=5", "", 200, `"slept_ms": 5`)
}

func TestRestartingAnyServiceClearsTheState(t *testing.T) {
	shop := start(t)
	for _, service := range shop.Services().Modules["shop"] {
		expect(t, shop, "PUT", "/orders/mine", `{"item": "bread"}`, 201, "queued")
		expect(t, shop, "GET", "/orders/mine?wait", "", 200, "fulfilled")
		restart(t, shop, service)
		expect(t, shop, "GET", "/items/bread", "", 200, `"stock": 100`)
	}
}

func TestABugGivesA500AndATraceback(t *testing.T) {
	shop := start(t)
	path := filepath.Join(shop.Root, "api.py")
	source, _ := os.ReadFile(path)
	if err := os.WriteFile(path, []byte(strings.Replace(string(source), "available.sort", "available.sorted", 1)), 0o644); err != nil {
		t.Fatal(err)
	}
	restart(t, shop, "api")
	expect(t, shop, "GET", "/items", "", 500, "internal error")
	if log, _ := os.ReadFile(filepath.Join(shop.LogDir, "api.log")); !strings.Contains(string(log), "ERROR web GET /items failed\nTraceback") {
		t.Errorf("log: %s", log)
	}
}

func TestStopEndsEveryProcess(t *testing.T) {
	shop := start(t)
	var pids []string
	for service := range shop.Ports {
		pid, err := os.ReadFile(filepath.Join(shop.RunDir, service+".pid"))
		if err != nil {
			t.Fatal(err)
		}
		pids = append(pids, strings.TrimSpace(string(pid)))
	}
	if err := shop.Stop(); err != nil {
		t.Fatal(err)
	}
	for _, pid := range pids {
		if _, err := os.Stat("/proc/" + pid + "/cwd"); err == nil {
			t.Errorf("process %s lives", pid)
		}
	}
	ctx, cancel := context.WithTimeout(t.Context(), 50*time.Millisecond)
	defer cancel()
	if shop.Wait(ctx) == nil {
		t.Error("the shop still answers")
	}
}

func BenchmarkRestart(b *testing.B) {
	shop := start(b)
	for b.Loop() {
		restart(b, shop, "api")
	}
}
