package main

import (
	"errors"
	"fmt"
	"path"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"cimut/cmd/cimut/internal/exit"
	"cimut/pkg/campaign"
	"cimut/pkg/remote"
)

// hostFlags go with a HOST argument.
type hostFlags struct {
	config   remote.Config
	stateDir string
}

func (h *hostFlags) flags(flags *pflag.FlagSet) {
	flags.StringVarP(&h.config.IdentityFile, "identity-file", "i", "", "private key `file` to log in with")
	flags.StringVar(&h.config.KnownHosts, "known-hosts", "", "`file` of trusted host keys (default ~/.ssh/known_hosts)")
	flags.StringVarP(&h.config.SSHConfig, "ssh-config", "F", "", "ssh_config `file` (default ~/.ssh/config)")
	flags.StringVar(&h.config.PasswordFile, "password-file", "", "`file` that holds the password")
	flags.BoolVar(&h.config.Sudo, "sudo", false, "work as root, through sudo")
}

// journalFlags is flags for a command that uses the host's journal.
func (h *hostFlags) journalFlags(command *cobra.Command) {
	h.flags(command.Flags())
	command.Flags().StringVar(&h.stateDir, "state-dir", "", "`directory` of the journal on the host, if not the standard one")
	command.PreRunE = func(*cobra.Command, []string) error {
		if h.stateDir != "" && !path.IsAbs(h.stateDir) {
			return fmt.Errorf("--state-dir %s is not an absolute path", h.stateDir)
		}
		return nil
	}
}

// connect makes no connection yet. The caller closes the client.
func (h *hostFlags) connect(host string) *remote.Client {
	config := h.config
	config.SSH = host
	return remote.New(config)
}

// restoreCommand is the command line that undoes what was done with these flags.
func (h *hostFlags) restoreCommand(host string) string {
	config := h.config
	config.SSH = host
	return campaign.Host{Config: config, StateDir: h.stateDir}.RestoreCommand()
}

// checkExpect refuses an empty --expect, as from an unset variable: it would match any line.
func checkExpect(command *cobra.Command, expect string) error {
	if command.Flags().Changed("expect") && expect == "" {
		return exit.With(exit.Usage, errors.New("--expect is empty"))
	}
	return nil
}
