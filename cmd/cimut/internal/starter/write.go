package starter

import (
	_ "embed"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"regexp"
	"strconv"
	"strings"
	"text/template"
)

// FaultFile is the name of the fault file beside a new campaign.
const FaultFile = "faults.yaml"

const noFaults = `# A fault replaces exact text in a file, as in:
#   - {id: no-check, file: shop/api.py, line: 12, original: "if stock < count:", mutated: "if False:"}
faults:
`

//go:embed campaign.tmpl
var campaignText string

var campaignTemplate = template.Must(template.New("campaign").Funcs(template.FuncMap{"q": quote}).Parse(campaignText))

var plainText = regexp.MustCompile(`^[\w/][\w/.@-]*$`)

// quote writes text so that it is read back as it is.
func quote(text string) string {
	if plainText.MatchString(text) && text != "true" && !strings.EqualFold(text, "null") {
		return text
	}
	return strconv.Quote(strings.ReplaceAll(text, "${", "$${"))
}

// Write saves the draft, and an empty fault file beside it if there is none. It replaces no file.
func (d *Draft) Write(path string) error {
	var text strings.Builder
	if err := campaignTemplate.Execute(&text, d); err != nil {
		return err
	}
	if err := create(path, text.String()); err != nil {
		return err
	}
	if err := create(filepath.Join(filepath.Dir(path), FaultFile), noFaults); !errors.Is(err, fs.ErrExist) {
		return err
	}
	return nil
}

func create(path, text string) error {
	file, err := os.OpenFile(path, os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o644)
	if err != nil {
		return err
	}
	_, err = file.WriteString(text)
	return errors.Join(err, file.Close())
}
