package schema

import (
	"bytes"
	"os"
	"testing"

	"github.com/santhosh-tekuri/jsonschema/v6"
	"go.yaml.in/yaml/v3"

	"cimut/pkg/campaign"
)

func validate[T any](t *testing.T, text []byte) error {
	t.Helper()
	encoded, err := Of[T]("test")
	if err != nil {
		t.Fatal(err)
	}
	document, err := jsonschema.UnmarshalJSON(bytes.NewReader(encoded))
	compiler := jsonschema.NewCompiler()
	if err != nil || compiler.AddResource("schema.json", document) != nil {
		t.Fatalf("the schema is not usable: %v", err)
	}
	var value any
	if err := yaml.Unmarshal(text, &value); err != nil {
		t.Fatal(err)
	}
	return compiler.MustCompile("schema.json").Validate(value)
}

func TestSchemaAcceptsThePapersFiles(t *testing.T) {
	for name, check := range map[string]func(*testing.T, []byte) error{
		"campaign.yaml": validate[campaign.Campaign], "faults.yaml": validate[campaign.FaultFile],
	} {
		text, err := os.ReadFile("../../../../examples/paper/" + name)
		if err == nil {
			err = check(t, text)
		}
		if err != nil {
			t.Errorf("%s: %v", name, err)
		}
	}
}

func TestSchemaRefusesMistakes(t *testing.T) {
	for _, text := range []string{"repaets: 2", "restart: often", "repeats: two", "dir: /", "hooks: {timeout: 5}", "targets: [{hosts: [{password: x}]}]"} {
		if validate[campaign.Campaign](t, []byte(text)) == nil {
			t.Errorf("%q was accepted", text)
		}
	}
}
