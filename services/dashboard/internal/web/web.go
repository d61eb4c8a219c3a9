// Package web holds the front end, and makes one page of it: without data for the live dashboard, with data for a report.
package web

import (
	"bytes"
	"compress/gzip"
	"crypto/sha256"
	"embed"
	"encoding/base64"
	"encoding/json"
	"fmt"
	"html/template"
	"io"
	"io/fs"
	"strings"
	"sync"

	"cimut/services/dashboard/internal/view"
)

// BatchSize is the number of experiments that a report packs together.
const BatchSize = 50

//go:embed assets
var assets embed.FS

var (
	page   = template.Must(template.ParseFS(assets, "assets/page.html"))
	script = joined("assets/*.js")
	style  = joined("assets/*.css")
	policy = fmt.Sprintf("default-src 'none'; script-src %s; style-src %s; img-src data:; base-uri 'none'; form-action 'none'", hash(script), hash(style))
)

// joined puts files together in the order of their names.
func joined(pattern string) string {
	var all strings.Builder
	names, _ := fs.Glob(assets, pattern) // embedded files are always readable
	for _, name := range names {
		content, _ := assets.ReadFile(name)
		// A browser hashes the text after it has dropped the carriage returns that a checkout may have added.
		all.WriteString(strings.ReplaceAll(string(content), "\r", ""))
	}
	return all.String()
}

func hash(text string) string {
	sum := sha256.Sum256([]byte(text))
	return "'sha256-" + base64.StdEncoding.EncodeToString(sum[:]) + "'"
}

// Policy is the Content-Security-Policy that lets only the page's own script and style run, and nothing load.
func Policy() string { return policy }

// Documents holds a report's data. The zero value is empty, and safe for concurrent use.
type Documents struct {
	mutex  sync.Mutex
	packed map[string]template.HTML
}

// Add stores a value as JSON, compressed and in base64, so that no text in it can be taken for markup.
func (d *Documents) Add(name string, value any) error {
	var compressed bytes.Buffer
	zipper, _ := gzip.NewWriterLevel(&compressed, gzip.BestSpeed) // the level is valid
	if err := json.NewEncoder(zipper).Encode(value); err != nil {
		return err
	}
	if err := zipper.Close(); err != nil {
		return err
	}
	text := template.HTML(base64.StdEncoding.EncodeToString(compressed.Bytes())) //nolint:gosec // base64 holds no markup
	d.mutex.Lock()
	defer d.mutex.Unlock()
	if d.packed == nil {
		d.packed = map[string]template.HTML{}
	}
	d.packed[name] = text
	return nil
}

// WriteLive writes the page that asks its server for data. The server sends the policy.
func WriteLive(w io.Writer) error { return write(w, "cimut", "", nil) }

// WriteReport writes the page with its data in it.
func WriteReport(w io.Writer, campaign string, d *Documents) error {
	return write(w, campaign+" · cimut", policy, d.packed)
}

func write(w io.Writer, title, ownPolicy string, documents map[string]template.HTML) error {
	settings, err := json.Marshal(map[string]any{"live": documents == nil, "looks": view.Looks, "batchSize": BatchSize})
	if err != nil {
		return err
	}
	return page.Execute(w, map[string]any{
		"Title": title, "Policy": ownPolicy, "Settings": string(settings), "Documents": documents,
		"Script": template.JS(script), "Style": template.CSS(style), //nolint:gosec // our own assets
	})
}
