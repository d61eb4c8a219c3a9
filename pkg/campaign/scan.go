package campaign

import (
	"path"
	"reflect"
	"regexp"
	"strings"

	"github.com/bmatcuk/doublestar/v4"
)

// Scan generates the campaign's faults from the target's sources.
type Scan struct {
	// Paths names files and directories: absolute, or relative to a source root.
	Paths []string `json:"paths"`
	// Functions holds glob patterns for names such as Manager.start. Unset means all code.
	Functions []string `json:"functions,omitempty"`
	// Operators names built-in operators and patterns, or says all. Unset means the patterns if there are any, or else all.
	Operators []string `json:"operators,omitempty"`
	// Sample is how many faults to draw. Unset means all.
	Sample int `json:"sample,omitempty"`
	// Spread draws evenly from operators and functions, not uniformly from faults.
	Spread bool `json:"spread,omitempty"`
	// Seed decides the sample. Unset means the campaign's seed.
	Seed     uint64    `json:"seed,omitempty"`
	Patterns []Pattern `json:"patterns,omitempty"`
}

// Pattern is an operator of the user's own. It has one of Call, Query, Text and Regex.
type Pattern struct {
	Name string `json:"name"`
	// Call is a glob pattern for what a Python call names, such as self.volume_api.*.
	Call string `json:"call,omitempty"`
	// Query is a tree-sitter query on Python. Its capture @match is replaced.
	Query string `json:"query,omitempty"`
	// Text and Regex match in any kind of file.
	Text  string `json:"text,omitempty"`
	Regex string `json:"regex,omitempty"`
	// Files holds glob patterns for the files to look in. Unset means Python files.
	Files []string `json:"files,omitempty"`
	// Replace takes the match's place, with each ${name} filled in.
	Replace *string `json:"replace"`
}

// ScanSummary says what the faults of a generated file were drawn from.
type ScanSummary struct {
	Population int `json:"population"`
	// Sampling is uniform or spread, and empty for a file that holds the whole population.
	Sampling string `json:"sampling,omitempty"`
	Seed     uint64 `json:"seed,omitempty"`
}

// ReadPatterns reads a file of the form {patterns: [...]}. The error, if any, is Problems.
func ReadPatterns(path string) ([]Pattern, error) {
	root, problems := readDocument(path)
	if problems != nil {
		return nil, problems
	}
	var file struct {
		Patterns []Pattern `json:"patterns"`
	}
	d := newDecoder(path)
	if root != nil {
		d.decode(root, reflect.ValueOf(&file).Elem(), "", false)
	}
	var checks settingChecks
	checks.require(len(file.Patterns) > 0, "patterns", "give at least one pattern")
	checks.patterns("patterns", file.Patterns)
	for _, problem := range checks {
		d.problems = append(d.problems, PlacedProblem{d.place(problem.Path), problem})
	}
	return file.Patterns, d.problems.Err()
}

func (s Scan) validate() []Problem {
	var checks settingChecks
	checks.require(len(s.Paths) > 0, "scan.paths", "give at least one file or directory")
	for i, name := range s.Paths {
		checks.require(name != "" && !strings.HasPrefix(path.Clean(name)+"/", "../"), itemPath("scan.paths", i), "%q is not a path under a source root", name)
	}
	checks.globs("scan.functions", s.Functions)
	checks.require(s.Sample >= 0 && s.Sample <= MaxFaults, "scan.sample", "must be from 1 to %d", MaxFaults)
	checks.require(s.Sample != 0 || !s.Spread, "scan.spread", "needs a sample")
	checks.patterns("scan.patterns", s.Patterns)
	return checks
}

func (s *settingChecks) globs(at string, globs []string) {
	for i, glob := range globs {
		s.require(glob != "" && doublestar.ValidatePattern(glob), itemPath(at, i), "%q is not a glob pattern", glob)
	}
}

func (s *settingChecks) patterns(section string, patterns []Pattern) {
	names := map[string]bool{}
	for i, p := range patterns {
		at := itemPath(section, i)
		s.name(at+".name", p.Name)
		s.require(!names[p.Name], at+".name", "another pattern is named %q", p.Name)
		names[p.Name] = true
		given := 0
		for _, matcher := range []string{p.Call, p.Query, p.Text, p.Regex} {
			given += min(len(matcher), 1)
		}
		s.require(given == 1, at, "give exactly one of call, query, text and regex")
		s.require(p.Replace != nil, at, `replace is missing: write "" to delete the match`)
		s.require(doublestar.ValidatePattern(p.Call), at+".call", "%q is not a glob pattern", p.Call)
		_, err := regexp.Compile(p.Regex)
		s.require(err == nil, at+".regex", "%v", err)
		s.globs(at+".files", p.Files)
	}
}
