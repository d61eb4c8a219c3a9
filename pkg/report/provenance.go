package report

import (
	"time"

	"cimut/pkg/campaign"
	"cimut/pkg/evidence"
	"cimut/pkg/plan"
)

// Provenance says where the results came from.
type Provenance struct {
	plan.Provenance
	Seed     uint64    `json:"seed"`
	Started  time.Time `json:"started,omitzero"`
	Finished time.Time `json:"finished,omitzero"`
	// Sources holds the SHA-256 of each file before the campaign, by its path on the hosts.
	Sources  map[string]string `json:"sources"`
	Campaign campaign.Campaign `json:"settings"`
}

func provenance(p *plan.Plan, records []*evidence.Record) Provenance {
	result := Provenance{Provenance: p.Provenance, Seed: p.Campaign.Seed, Sources: map[string]string{}, Campaign: p.Campaign}
	for path, source := range p.Sources {
		result.Sources[path] = source.SHA256
	}
	for _, r := range records {
		if result.Started.IsZero() || r.Started.Before(result.Started) {
			result.Started = r.Started
		}
		if r.Finished.After(result.Finished) {
			result.Finished = r.Finished
		}
	}
	return result
}
