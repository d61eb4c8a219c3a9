package campaign

// Services says which services are watched and how they are controlled.
type Services struct {
	// Manager is systemd or command. Unset means systemd.
	Manager string `json:"manager,omitempty"`
	// Modules maps a module to the names or patterns of its services.
	Modules  map[string][]string `json:"modules"`
	Commands ServiceCommands     `json:"commands,omitzero"`
}

// ServiceCommands run on the host, with {service} replaced and quoted.
type ServiceCommands struct {
	Restart string `json:"restart,omitempty"`
	PID     string `json:"pid,omitempty"`
}

func (s Services) validate() []Problem { return nil }
