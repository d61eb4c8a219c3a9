package campaign

import (
	"os"
	"regexp"
	"testing"
)

func TestTheManualsExamplesAreRead(t *testing.T) {
	t.Setenv("LAB_HOST", "lab.test")
	example := func(page, format string) string {
		text, err := os.ReadFile("../../docs/" + page)
		if err != nil {
			t.Fatal(err)
		}
		block := regexp.MustCompile("(?s)```" + format + "\n(.*?)```").FindSubmatch(text)
		return saveFile(t, t.TempDir(), "example."+format, string(block[1]))
	}
	if _, err := Load(example("campaigns.md", "yaml")); err != nil {
		t.Error(err)
	}
	for _, format := range []string{"yaml", "csv"} {
		if faults, err := ReadFaults(example("faults.md", format)); err != nil || len(faults) != 2 {
			t.Errorf("%s: %d faults, %v", format, len(faults), err)
		}
	}
}
