package main

import (
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"cimut/cmd/cimut/internal/exit"
	"cimut/cmd/cimut/internal/starter"
	"cimut/pkg/campaign"
	"cimut/pkg/display"
	"cimut/pkg/remote"
)

func newInitCommand(*globals) *cobra.Command {
	var host hostFlags
	var opts starter.Options
	var output string
	command := &cobra.Command{
		Use:   "init HOST",
		Short: "Look at a host and write a campaign file for it",
		Long: `Init finds the host's Python services or containers, their modules and their source directories. With a cloud,
it also picks an image, a flavor and a network. It changes nothing on the host, and replaces no file.`,
		Example: "  cimut init stack@devstack.example --sudo --cloud devstack-admin",
		Args:    cobra.ExactArgs(1),
		RunE: func(cmd *cobra.Command, args []string) error {
			opts.Host, opts.CloudsFile = host.config, os.Getenv("OS_CLIENT_CONFIG_FILE")
			opts.Host.SSH = args[0]
			return exit.With(exit.Usage, initCampaign(cmd, opts, output))
		},
	}
	host.flags(command.Flags())
	command.Flags().StringVar(&opts.Cloud, "cloud", os.Getenv("OS_CLOUD"), "`name` of the entry of clouds.yaml for this host's OpenStack (OS_CLOUD)")
	command.Flags().StringSliceVar(&opts.Services, "services", nil, "watch only the units or containers that match these `patterns`")
	command.Flags().StringVarP(&output, "output", "o", "campaign.yaml", "`file` to write")
	return command
}

func initCampaign(cmd *cobra.Command, opts starter.Options, output string) error {
	if _, err := os.Lstat(output); err == nil {
		return fmt.Errorf("%s exists: move it away, or choose another name with -o", output)
	}
	for _, path := range append(campaign.LocalFiles(&opts.Host), &opts.CloudsFile) {
		if absolute, err := filepath.Abs(*path); err == nil && *path != "" && !strings.HasPrefix(*path, "~") {
			*path = absolute
		}
	}
	client := remote.New(opts.Host)
	defer client.Close()
	draft, err := starter.Inspect(cmd.Context(), client, opts)
	if err != nil {
		return err
	}
	if err := draft.Write(output); err != nil {
		return err
	}
	display.Notes(cmd.ErrOrStderr(), draft.Notes...)
	modules := slices.Sorted(maps.Keys(draft.Services.Modules))
	fmt.Fprintf(cmd.OutOrStdout(), `Wrote %[1]s for %[2]s. Next:
  cimut check %[1]s
  cimut scan --campaign %[1]s --sample 20 PATH > %[3]s    # PATH: a directory under a source_root
  cimut run %[1]s
`, output, strings.Join(modules, ", "), filepath.Join(filepath.Dir(output), starter.FaultFile))
	return nil
}
