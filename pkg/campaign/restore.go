package campaign

import "cimut/pkg/remote"

// RestoreCommand is the command line that undoes every mutation on the host.
func (h Host) RestoreCommand() string {
	line := "cimut restore " + h.SSH
	for _, flag := range [][2]string{
		{"-i", h.IdentityFile}, {"--known-hosts", h.KnownHosts}, {"-F", h.SSHConfig},
		{"--password-file", h.PasswordFile}, {"--state-dir", h.StateDir},
	} {
		if flag[1] != "" {
			line += " " + flag[0] + " " + remote.Quote(flag[1])
		}
	}
	if h.Sudo {
		line += " --sudo"
	}
	return line
}
