package campaign

// Logs says where services write their logs, besides the systemd journal.
type Logs struct {
	// Files are paths on the host, in which {service} is replaced.
	Files []string `json:"files,omitempty"`
}

func (l Logs) validate() []Problem { return nil }
