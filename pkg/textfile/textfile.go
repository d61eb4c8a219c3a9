// Package textfile reads the text files that people give cimut, with or without a byte order mark.
package textfile

import (
	"bytes"
	"fmt"
	"io"
	"io/fs"
	"os"

	"golang.org/x/text/encoding"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
)

// Decode drops a byte order mark, and gives UTF-8 for UTF-16 that has one. All other bytes pass as they are.
func Decode(r io.Reader) io.Reader {
	return transform.NewReader(r, unicode.BOMOverride(encoding.Nop.NewDecoder()))
}

// Read returns the decoded text of a file of up to limit bytes, a whole number of MiB. Its error is an *fs.PathError.
// If its lines all end in a carriage return alone, they get a line feed in its place.
func Read(path string, limit int64) ([]byte, error) {
	file, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	defer file.Close()
	bounded := &io.LimitedReader{R: file, N: limit + 1}
	text, err := io.ReadAll(Decode(bounded))
	if bounded.N == 0 {
		return nil, &fs.PathError{Op: "read", Path: path, Err: fmt.Errorf("the file is larger than the limit of %d MiB", limit>>20)}
	}
	if !bytes.Contains(text, []byte("\n")) {
		text = bytes.ReplaceAll(text, []byte("\r"), []byte("\n"))
	}
	return text, err
}
