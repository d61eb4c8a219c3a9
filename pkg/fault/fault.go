// Package fault describes a source edit as users write it, and finds it in a file.
package fault

import "slices"

// Fault is one bug: one or several edits that are applied and undone together.
type Fault struct {
	ID string `json:"id"`
	// Edit is the usual single edit. A fault with several leaves it empty and fills Edits.
	Edit  `yaml:",inline"`
	Edits []Edit `json:"edits,omitempty"`
	// Hosts names the hosts that get the fault. Unset means every host that has its file.
	Hosts []string `json:"hosts,omitempty"`
	// Operator and Function say how and where a generated fault was made.
	Operator string            `json:"operator,omitempty"`
	Function string            `json:"function,omitempty"`
	Labels   map[string]string `json:"labels,omitempty"`
	// Expect lists the verdicts that are not a surprise.
	Expect []string `json:"expect,omitempty"`
}

// Edit replaces exact text in one file.
type Edit struct {
	// File is absolute, or relative to a source root.
	File string `json:"file,omitempty"`
	// Line is 1-based. Column is 1-based, in bytes, and tells two matches on one line apart.
	Line     int    `json:"line,omitempty"`
	Column   int    `json:"column,omitempty"`
	Original string `json:"original,omitempty"`
	Mutated  string `json:"mutated"`
}

// GoesTo reports whether a host that has the fault's file gets the fault.
func (f Fault) GoesTo(host string) bool { return len(f.Hosts) == 0 || slices.Contains(f.Hosts, host) }

// AllEdits returns the fault's edits, however they were written.
func (f Fault) AllEdits() []Edit {
	if len(f.Edits) > 0 {
		return f.Edits
	}
	return []Edit{f.Edit}
}
