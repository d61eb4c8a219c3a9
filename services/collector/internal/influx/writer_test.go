package influx

import (
	"bytes"
	"io"
	"log/slog"
	"net/http"
	"net/http/httptest"
	"sync/atomic"
	"testing"
	"time"

	"github.com/influxdata/influxdb-client-go/v2/api/write"
)

func TestABatchThatIsTooLargeIsSentInParts(t *testing.T) {
	var stored atomic.Int64
	proxy := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		body, err := io.ReadAll(http.MaxBytesReader(w, r.Body, 1000))
		if err != nil {
			w.WriteHeader(http.StatusRequestEntityTooLarge)
			return
		}
		stored.Add(int64(bytes.Count(body, []byte("\n"))))
		w.WriteHeader(http.StatusNoContent)
	}))
	defer proxy.Close()
	var points []*write.Point
	for i := range 101 {
		points = append(points, point("node", time.Now(), fields{"services": i}))
	}
	writer := NewWriter(Settings{URL: proxy.URL, Bucket: "cimut"})
	defer writer.Close()
	if err := writer.Write(t.Context(), slog.New(slog.DiscardHandler), points); err != nil || stored.Load() != 101 {
		t.Errorf("%d of 101 points were stored: %v", stored.Load(), err)
	}
}
