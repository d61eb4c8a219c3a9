// Package archive writes a run's evidence as plain files, and reads them back to be judged again.
package archive

import (
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"path/filepath"
	"syscall"

	"cimut/pkg/evidence"
	"cimut/pkg/textfile"
)

// Version changes when a field is removed or changes its meaning.
const Version = 1

const (
	formatName   = "cimut-export"
	manifestFile = "manifest.json"
	planFile     = "plan.json"
	recordsFile  = "records.jsonl"
	seriesFile   = "series.jsonl"
)

// ErrNotExport means that a directory holds no export.
var ErrNotExport = errors.New("not a cimut export")

type manifest struct {
	Format   string `json:"format"`
	Version  int    `json:"version"`
	Campaign string `json:"campaign"`
	Run      string `json:"run"`
	// Records tells a whole export from one that was cut short.
	Records int `json:"records"`
}

// seriesLine is flat, so that pandas can explode it into one row per point.
type seriesLine struct {
	evidence.Key
	evidence.Series
}

// Holds reports whether dir holds an export, of any version.
func Holds(dir string) bool {
	_, err := readManifest(dir)
	return err == nil
}

func readManifest(dir string) (m manifest, err error) {
	content, err := textfile.Read(filepath.Join(dir, manifestFile), maxDocument)
	switch {
	case errors.Is(err, fs.ErrNotExist):
		return m, fmt.Errorf("%s is %w: it has no %s", dir, ErrNotExport, manifestFile)
	case errors.Is(err, syscall.ENOTDIR):
		return m, fmt.Errorf("%s is %w: name the directory that cimut export wrote", dir, ErrNotExport)
	case err != nil:
		return m, err
	case json.Unmarshal(content, &m) != nil || m.Format != formatName:
		return m, fmt.Errorf("%s is %w: its %s is damaged or another program's", dir, ErrNotExport, manifestFile)
	}
	return m, nil
}
