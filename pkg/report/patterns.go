package report

import (
	"cmp"
	"slices"

	"cimut/pkg/verdict"
)

// FailureMode is a way of failing, with the faults that fail in it.
type FailureMode struct {
	Verdict verdict.Verdict `json:"verdict"`
	Name    string          `json:"name"`
	Faults  []string        `json:"faults"`
	// Example is the reason of the first of them.
	Example string `json:"example"`
}

// Spread counts the faults of one module that showed in a module, which may be their own.
type Spread struct {
	From   string   `json:"from"`
	To     string   `json:"to"`
	Faults []string `json:"faults"`
	// Of counts the faults of From that may have run.
	Of int `json:"of"`
}

// Function is a function that holds faults.
type Function struct {
	File   string `json:"file"`
	Name   string `json:"function"`
	Faults int    `json:"faults"`
}

// failureModes returns the commonest first.
func failureModes(faults []Fault) []FailureMode {
	modes := []FailureMode{}
	positions := map[[2]string]int{}
	for i := range faults {
		for _, entry := range conclusive(faults[i].Entries) {
			if entry.FailureMode == "" {
				continue
			}
			key := [2]string{string(entry.Verdict), entry.FailureMode}
			if _, known := positions[key]; !known {
				positions[key] = len(modes)
				modes = append(modes, FailureMode{Verdict: entry.Verdict, Name: entry.FailureMode, Example: entry.Reason})
			}
			mode := &modes[positions[key]]
			if len(mode.Faults) == 0 || mode.Faults[len(mode.Faults)-1] != entry.Fault {
				mode.Faults = append(mode.Faults, entry.Fault)
			}
		}
	}
	slices.SortStableFunc(modes, func(a, b FailureMode) int { return len(b.Faults) - len(a.Faults) })
	return modes
}

func propagation(faults []Fault) []Spread {
	reached := map[[2]string][]string{}
	ran := map[string]int{}
	for i := range faults {
		f := &faults[i]
		if f.Module == "" || !f.Judged() || f.Verdict == verdict.NotActivated {
			continue
		}
		ran[f.Module]++
		var modules []string
		for _, entry := range conclusive(f.Entries) {
			modules = appendNew(modules, entry.Modules...)
		}
		for _, module := range modules {
			key := [2]string{f.Module, module}
			reached[key] = append(reached[key], f.ID)
		}
	}
	spreads := []Spread{}
	for key, ids := range reached {
		spreads = append(spreads, Spread{From: key[0], To: key[1], Faults: ids, Of: ran[key[0]]})
	}
	slices.SortFunc(spreads, func(a, b Spread) int { return cmp.Or(cmp.Compare(a.From, b.From), cmp.Compare(a.To, b.To)) })
	return spreads
}

// missedFunctions returns those with the most faults first.
func missedFunctions(faults []Fault) []Function {
	unreached, entered := map[[2]string]int{}, map[[2]string]bool{}
	for i := range faults {
		f := &faults[i]
		if f.Function == "" || f.Reach == nil {
			continue
		}
		key := [2]string{f.File, f.Function}
		ran := slices.ContainsFunc(conclusive(f.Entries), func(e *Entry) bool { return e.Activated != nil && *e.Activated })
		if f.Reach.Never() && !ran {
			unreached[key]++
		} else {
			entered[key] = true
		}
	}
	missed := []Function{}
	for key, count := range unreached {
		if !entered[key] {
			missed = append(missed, Function{File: key[0], Name: key[1], Faults: count})
		}
	}
	slices.SortFunc(missed, func(a, b Function) int {
		return cmp.Or(b.Faults-a.Faults, cmp.Compare(a.File, b.File), cmp.Compare(a.Name, b.Name))
	})
	return missed
}
