package archive

import (
	"bufio"
	"bytes"
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"

	"cimut/pkg/evidence"
	"cimut/pkg/plan"
	"cimut/pkg/textfile"
)

const (
	// maxLine is far above what the bus lets one attempt hold, and maxDocument above the plan of the largest campaign.
	maxLine     = 256 << 20
	maxDocument = 16 << 30
)

// Read returns an export's plan and records.
func Read(dir string) (*plan.Plan, []*evidence.Record, error) {
	m, err := readManifest(dir)
	if err != nil {
		return nil, nil, err
	}
	if m.Version != Version {
		return nil, nil, fmt.Errorf("%s is an export of version %d, and this cimut reads version %d; use the cimut that wrote it", dir, m.Version, Version)
	}
	p, err := readPlan(filepath.Join(dir, planFile), m.Run)
	if err != nil {
		return nil, nil, err
	}
	var records []*evidence.Record
	path := filepath.Join(dir, recordsFile)
	err = readLines(path, func(r *evidence.Record) error {
		if r.Experiment.Run != m.Run {
			return otherRun(r.Experiment.Run, m.Run)
		}
		records = append(records, r)
		return nil
	})
	if err != nil {
		return nil, nil, err
	}
	if len(records) != m.Records {
		return nil, nil, fmt.Errorf("%s holds %d records, but %s says %d: export again", path, len(records), manifestFile, m.Records)
	}
	return p, records, nil
}

// ReadDetails returns the series of each attempt that has any.
func ReadDetails(dir string) (map[evidence.Key]evidence.Detail, error) {
	details := map[evidence.Key]evidence.Detail{}
	err := readLines(filepath.Join(dir, seriesFile), func(line *seriesLine) error {
		n := len(line.Seconds)
		if len(line.Status) != n || len(line.CPU) != n || len(line.Memory) != n {
			return fmt.Errorf("the lists of %s differ in length", line.Name)
		}
		details[line.Key] = evidence.Detail{Series: append(details[line.Key].Series, line.Series)}
		return nil
	})
	return details, err
}

func readPlan(path, run string) (*plan.Plan, error) {
	content, err := textfile.Read(path, maxDocument)
	if err != nil {
		return nil, err
	}
	p := &plan.Plan{}
	if err = json.Unmarshal(content, p); err == nil && p.Run != run {
		err = otherRun(p.Run, run)
	}
	if err != nil {
		return nil, fmt.Errorf("%s: %w", path, err)
	}
	return p, nil
}

func otherRun(found, wanted string) error {
	return fmt.Errorf("it is of run %q, but %s says %q: export again", found, manifestFile, wanted)
}

func readLines[T any](path string, take func(*T) error) error {
	file, err := os.Open(path)
	if err != nil {
		return err
	}
	defer file.Close()
	lines := bufio.NewScanner(textfile.Decode(file))
	lines.Buffer(make([]byte, 1<<20), maxLine)
	for number := 1; lines.Scan(); number++ {
		if len(bytes.TrimSpace(lines.Bytes())) == 0 {
			continue
		}
		value := new(T)
		if err = json.Unmarshal(lines.Bytes(), value); err == nil {
			err = take(value)
		}
		if err != nil {
			return fmt.Errorf("%s:%d: %w", path, number, err)
		}
	}
	if err := lines.Err(); err != nil {
		return fmt.Errorf("%s: %w", path, err)
	}
	return nil
}
