package evidence

import "time"

// Sample is one host at one moment. A figure the host did not report is nil.
type Sample struct {
	Run      string          `json:"run"`
	Campaign string          `json:"campaign"`
	Target   string          `json:"target"`
	Host     string          `json:"host"`
	At       time.Time       `json:"at"`
	Node     Load            `json:"node"`
	Services []ServiceSample `json:"services"`
}

// Load is resource use. CPU is a percentage of one core.
type Load struct {
	CPU    *float64 `json:"cpu,omitempty"`
	Memory *int64   `json:"memory,omitempty"`
}

// ServiceSample is one service in a Sample.
type ServiceSample struct {
	State
	Load
	Processes []ProcessSample `json:"processes,omitempty"`
}

// ProcessSample is one process of a service.
type ProcessSample struct {
	PID    int `json:"pid"`
	Parent int `json:"parent,omitempty"`
	// Forked is when a worker began: a child of the main process that runs the same program. It is zero for other processes.
	Forked time.Time `json:"forked,omitzero"`
	Load
}

// Detail is the bulky part of an attempt's evidence, which no verdict needs.
type Detail struct {
	Series []Series `json:"series,omitempty"`
}

// Series is one service over one attempt. Its slices have the same length.
type Series struct {
	Service
	// Seconds holds the time of each point since the attempt started.
	Seconds []float64  `json:"seconds"`
	Status  []Status   `json:"status"`
	CPU     []*float64 `json:"cpu"`
	Memory  []*int64   `json:"memory"`
}
