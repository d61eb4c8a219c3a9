// Package remote runs commands and moves files on a host over SSH.
package remote

// Config says how to reach a host. It names where secrets are, and never holds one.
type Config struct {
	// SSH is [user@]host[:port] or an alias of the ssh_config.
	SSH          string `json:"ssh"`
	IdentityFile string `json:"identity_file,omitempty"`
	KnownHosts   string `json:"known_hosts,omitempty"`
	SSHConfig    string `json:"ssh_config,omitempty"`
	PasswordFile string `json:"password_file,omitempty"`
	PasswordEnv  string `json:"password_env,omitempty"`
	// Sudo does as root what needs root.
	Sudo bool `json:"sudo,omitempty"`
	// SudoPasswordFile holds the password for sudo, if that is not the login's.
	SudoPasswordFile string `json:"sudo_password_file,omitempty"`
	// PassphraseFile holds the passphrase of the private key.
	PassphraseFile string `json:"passphrase_file,omitempty"`
	// SFTPServer is the host's sftp-server program, for Sudo. The usual places are tried without it.
	SFTPServer string `json:"sftp_server,omitempty"`
}
