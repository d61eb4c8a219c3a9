package main

import (
	"maps"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"go.yaml.in/yaml/v3"

	"cimut/pkg/campaign"
	"cimut/pkg/testkit/docs"
)

var (
	typedCommand = regexp.MustCompile(`(?m)^(?:\w+=\S+ )*(?:go run \./cmd/)?cimut ((?:"[^"\n]*"|'[^'\n]*'|\\\n|[^#>|&;\n])*)`)
	shellWord    = regexp.MustCompile(`"[^"]*"|'[^']*'|[^\s\\]+`)
	namedCommand = regexp.MustCompile("`cimut ([^`]+)`")
	namedFlag    = regexp.MustCompile(`--([a-z][a-z-]*)`)
)

func eachPage(t *testing.T, check func(t *testing.T, page string)) {
	for _, page := range docs.Pages(t) {
		t.Run(page, func(t *testing.T) { check(t, page) })
	}
}

// accepts does all that comes before a command begins its work.
func accepts(args []string) error {
	root := newRootCommand()
	root.InitDefaultCompletionCmd()
	root.InitDefaultVersionFlag()
	command, rest, err := root.Find(args)
	if err == nil {
		err = command.ParseFlags(rest)
	}
	if err == nil {
		err = command.ValidateFlagGroups()
	}
	if err == nil {
		err = command.ValidateArgs(command.Flags().Args())
	}
	return err
}

func TestTheManualsCommandsAreAccepted(t *testing.T) {
	typed := 0
	eachPage(t, func(t *testing.T, page string) {
		for _, line := range typedCommand.FindAllStringSubmatch(strings.Join(docs.Blocks(t, page, "sh"), ""), -1) {
			typed++
			if err := accepts(shellWord.FindAllString(line[1], -1)); err != nil {
				t.Errorf("cimut %s: %v", line[1], err)
			}
		}
		// In prose a command may lack its arguments.
		for _, named := range namedCommand.FindAllStringSubmatch(docs.Text(t, page), -1) {
			name := strings.Fields(named[1])[0]
			for _, flag := range append(namedFlag.FindAllString(named[1], -1), "-v") {
				if err := accepts([]string{name, flag}); err != nil && strings.HasPrefix(err.Error(), "unknown") {
					t.Errorf("%s: %v", named[0], err)
				}
			}
		}
	})
	if typed < 30 {
		t.Errorf("only %d commands were found", typed)
	}
}

// wholeCampaign holds the settings that a page's example may leave out.
const wholeCampaign = `
targets: [{cloud: lab1, vars: {shop: "http://shop.test"}, hosts: [{ssh: node1}, {ssh: node2}]}]
source_root: /srv/shop
services: {modules: {shop: [api, worker, store, devstack@n-cpu]}}
workload: {command: [{name: smoke, run: "true"}]}`

func TestTheManualsFilesAreRead(t *testing.T) {
	t.Setenv("LAB_HOST", "lab.test")
	eachPage(t, func(t *testing.T, page string) {
		for _, block := range docs.Blocks(t, page, "yaml") {
			if err := readExample(t, block); err != nil {
				t.Errorf("%v, in:\n%s", err, block)
			}
		}
		for _, block := range docs.Blocks(t, page, "csv") {
			if faults, err := campaign.ReadFaults(saveExample(t, "faults.csv", block)); err != nil || len(faults) != strings.Count(block, "\n")-1 {
				t.Errorf("%d faults and %v, in:\n%s", len(faults), err, block)
			}
		}
	})
}

func readExample(t *testing.T, block string) (err error) {
	if strings.HasPrefix(block, "patterns:") {
		_, err = campaign.ReadPatterns(saveExample(t, "patterns.yaml", block))
		return err
	}
	var whole, shown map[string]any
	if err := yaml.Unmarshal([]byte(wholeCampaign), &whole); err != nil {
		return err
	}
	if err := yaml.Unmarshal([]byte(block), &shown); err != nil {
		return err
	}
	if services, ok := shown["services"].(map[string]any); ok && services["modules"] == nil {
		maps.Copy(services, whole["services"].(map[string]any))
	}
	maps.Copy(whole, shown)
	text, err := yaml.Marshal(whole)
	if err == nil {
		_, err = campaign.Load(saveExample(t, "campaign.yaml", string(text)))
	}
	return err
}

func saveExample(t *testing.T, name, text string) string {
	path := filepath.Join(t.TempDir(), name)
	if err := os.WriteFile(path, []byte(text), 0o600); err != nil {
		t.Fatal(err)
	}
	return path
}
