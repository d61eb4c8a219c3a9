package campaign

// Scan generates the campaign's faults from the target's sources.
type Scan struct {
	Paths []string `json:"paths"`
}

func (s Scan) validate() []Problem { return nil }
