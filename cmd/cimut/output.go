package main

import (
	"bytes"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"cimut/pkg/report"
)

var formatByExtension = map[string]string{
	".json": "json", ".yaml": "yaml", ".yml": "yaml", ".csv": "csv", ".md": "markdown", ".html": "html", ".xml": "junit",
}

// output holds --format and -o.
type output struct {
	format, file string
	formats      []string
}

// flags takes the default format first. The command then checks the format before it runs.
func (o *output) flags(command *cobra.Command, formats []string) {
	o.formats = formats
	command.Flags().StringVar(&o.format, "format", "", fmt.Sprintf("one of %s (default: what the name after -o says, or else %s)", strings.Join(formats, ", "), formats[0]))
	command.Flags().StringVarP(&o.file, "output", "o", "", "write to this `file`, not to standard output")
	command.PreRunE = func(*cobra.Command, []string) error { return o.chooseFormat() }
}

func (o *output) chooseFormat() error {
	named := formatByExtension[strings.ToLower(filepath.Ext(o.file))]
	switch {
	case o.format != "":
		return report.CheckFormat(o.format, o.formats)
	case named == "":
		o.format = o.formats[0]
	case slices.Contains(o.formats, named):
		o.format = named
	default:
		return fmt.Errorf("-o %s asks for %s, and this command writes %s", o.file, named, strings.Join(o.formats, ", "))
	}
	return nil
}

// write touches the file only once there is something whole to put in it.
func (o *output) write(command *cobra.Command, render func(io.Writer) error) error {
	if o.file == "" || o.file == "-" {
		return render(command.OutOrStdout())
	}
	var content bytes.Buffer
	if err := render(&content); err != nil {
		return err
	}
	return os.WriteFile(o.file, content.Bytes(), 0o666)
}
