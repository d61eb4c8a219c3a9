package dashboard

import (
	"context"
	"crypto/sha256"
	"encoding/json"
	"errors"
	"fmt"
	"net/http"
	"regexp"
	"slices"
	"strconv"
	"time"

	"cimut/pkg/bus"
	"cimut/pkg/secret"
	"cimut/services/dashboard/internal/web"
)

const requestTimeout = 30 * time.Second

var (
	errNoPage = errors.New("no such page")
	// runID keeps wildcards and dots out of the bus's subjects.
	runID = regexp.MustCompile(`^[\w-]{1,64}$`)
)

// document is JSON, with the tag that spares sending it twice.
type document struct {
	content []byte
	tag     string
}

func encode(value any) (document, error) {
	content, err := json.Marshal(value)
	return document{content, fmt.Sprintf(`"%x"`, sha256.Sum256(content))}, err
}

// routes only ever read.
func (c *cache) routes() http.Handler {
	routes := http.NewServeMux()
	routes.HandleFunc("GET /{$}", func(w http.ResponseWriter, _ *http.Request) {
		w.Header().Set("Content-Type", "text/html; charset=utf-8")
		_ = web.WriteLive(w) // the client has gone
	})
	routes.Handle("GET /api/runs", serveJSON(c.statuses))
	routes.Handle("GET /api/runs/{run}/{page}", serveJSON(c.page))
	return routes
}

func serveJSON(find func(*http.Request) (document, error)) http.HandlerFunc {
	return func(w http.ResponseWriter, request *http.Request) {
		ctx, cancel := context.WithTimeout(request.Context(), requestTimeout)
		defer cancel()
		found, err := find(request.WithContext(ctx))
		switch {
		case errors.Is(err, bus.ErrNoRun), errors.Is(err, errNoPage):
			http.Error(w, err.Error(), http.StatusNotFound)
		case err != nil:
			http.Error(w, secret.Mask(err.Error()), http.StatusServiceUnavailable)
		case request.Header.Get("If-None-Match") == found.tag:
			w.WriteHeader(http.StatusNotModified)
		default:
			w.Header().Set("Content-Type", "application/json")
			w.Header().Set("ETag", found.tag)
			_, _ = w.Write(found.content) // the client has gone
		}
	}
}

// statuses lists the runs, the latest first.
func (c *cache) statuses(request *http.Request) (document, error) {
	statuses, err := c.bus.Statuses(request.Context())
	if err != nil {
		return document{}, err
	}
	slices.Reverse(statuses)
	return encode(statuses)
}

func (c *cache) page(request *http.Request) (document, error) {
	ctx, id, name := request.Context(), request.PathValue("run"), request.PathValue("page")
	if !runID.MatchString(id) {
		return document{}, bus.ErrNoRun
	}
	judged, err := c.latest(ctx, id)
	if err != nil {
		return document{}, err
	}
	var value any
	switch name {
	case "services":
		value, err = judged.services(ctx)
	case "experiment":
		query := request.URL.Query()
		repeat, _ := strconv.Atoi(query.Get("repeat")) // no repeat is numbered 0
		x := judged.experiment(query.Get("fault"), repeat)
		if x == nil {
			return document{}, fmt.Errorf("%w: this fault and repeat have no result", errNoPage)
		}
		value, err = x, judged.complete(ctx, x)
	default:
		if page := judged.pages[name]; page != nil {
			return page()
		}
		err = errNoPage
	}
	if err != nil {
		return document{}, err
	}
	return encode(value)
}
