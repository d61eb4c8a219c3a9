package store

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
)

// Format is the version of a data directory's layout.
const Format = "1"

const formatFile = "cimut-format"

// claimFormat marks a new data directory, and refuses one of another format before a server can rewrite its files.
func claimFormat(dataDir string) error {
	path := filepath.Join(dataDir, formatFile)
	content, err := os.ReadFile(path)
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return err
	}
	switch found := strings.TrimSpace(string(content)); found {
	case Format:
		return nil
	case "": // It is missing, or another process is writing it just now.
		if err := os.MkdirAll(dataDir, 0o700); err != nil {
			return err
		}
		return os.WriteFile(path, []byte(Format+"\n"), 0o600)
	default:
		return fmt.Errorf("%s says format %.20q, and this cimut reads format %s; use the cimut that wrote it, or another --data-dir", path, found, Format)
	}
}
