package archive

import (
	"bufio"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"cimut/pkg/evidence"
	"cimut/pkg/plan"
)

const stagingPrefix = ".cimut-export-"

// ErrOccupied means that an export would land among files that are not cimut's.
var ErrOccupied = errors.New("give a new or empty directory, or one that holds an earlier export")

// Contents is what an export holds.
type Contents struct {
	Plan    *plan.Plan
	Records []*evidence.Record
	// Detail is asked for one attempt at a time, since all of them may not fit in memory.
	Detail func(evidence.Key) (evidence.Detail, error)
	// Views writes further files, by name. They are made from the evidence, and never read back.
	Views map[string]func(io.Writer) error
}

// Write exports into dir, replacing the files of an earlier export there and leaving others alone.
// Nothing is replaced until every file has been written.
func Write(dir string, c Contents) error {
	if err := checkVacant(dir); err != nil {
		return err
	}
	if err := os.MkdirAll(dir, 0o777); err != nil {
		return err
	}
	staging, err := os.MkdirTemp(dir, stagingPrefix)
	if err != nil {
		return err
	}
	defer os.RemoveAll(staging)

	files := map[string]func(io.Writer) error{planFile: indented(c.Plan), recordsFile: c.writeRecords, seriesFile: c.writeSeries}
	maps.Copy(files, c.Views)
	// The manifest goes first, so that an export that is cut short can be written over.
	names := append([]string{manifestFile}, slices.Sorted(maps.Keys(files))...)
	files[manifestFile] = indented(manifest{formatName, Version, c.Plan.Campaign.Name, c.Plan.Run, len(c.Records)})
	for _, name := range names {
		if err := writeFile(filepath.Join(staging, name), files[name]); err != nil {
			return fmt.Errorf("writing %s: %w", filepath.Join(dir, name), err)
		}
	}
	for _, name := range names {
		if err := os.Rename(filepath.Join(staging, name), filepath.Join(dir, name)); err != nil {
			return err
		}
	}
	return nil
}

func checkVacant(dir string) error {
	if info, err := os.Stat(dir); err == nil && !info.IsDir() {
		return fmt.Errorf("%s is a file: %w", dir, ErrOccupied)
	}
	entries, err := os.ReadDir(dir)
	if m, unmarked := readManifest(dir); unmarked == nil && m.Version != Version {
		return fmt.Errorf("%s holds an export of version %d, and this cimut writes version %d: %w", dir, m.Version, Version, ErrOccupied)
	} else if unmarked == nil || errors.Is(err, fs.ErrNotExist) {
		return nil
	}
	for _, entry := range entries {
		if !strings.HasPrefix(entry.Name(), stagingPrefix) {
			return fmt.Errorf("%s holds other files, such as %q: %w", dir, entry.Name(), ErrOccupied)
		}
	}
	return err
}

func writeFile(path string, write func(io.Writer) error) error {
	file, err := os.Create(path)
	if err != nil {
		return err
	}
	buffer := bufio.NewWriter(file)
	if err = write(buffer); err == nil {
		err = errors.Join(buffer.Flush(), file.Sync())
	}
	return errors.Join(err, file.Close())
}

func indented(value any) func(io.Writer) error {
	return func(w io.Writer) error {
		encoder := json.NewEncoder(w)
		encoder.SetIndent("", "  ")
		return encoder.Encode(value)
	}
}

func (c Contents) writeRecords(w io.Writer) error {
	encoder := json.NewEncoder(w)
	for _, r := range c.Records {
		if err := encoder.Encode(r); err != nil {
			return err
		}
	}
	return nil
}

func (c Contents) writeSeries(w io.Writer) error {
	encoder := json.NewEncoder(w)
	for _, r := range c.Records {
		detail, err := c.Detail(r.Experiment.Key)
		if err != nil {
			return err
		}
		for _, series := range detail.Series {
			if err := encoder.Encode(seriesLine{r.Experiment.Key, series}); err != nil {
				return err
			}
		}
	}
	return nil
}
