package remote

import (
	"os"
	"path/filepath"
	"testing"
)

func TestPasswordFilesAsPeopleSaveThem(t *testing.T) {
	file := filepath.Join(t.TempDir(), "password")
	for _, saved := range []string{"pé ", "pé \nnote\n", "\ufeffpé \r\n", "\xff\xfep\x00\xe9\x00 \x00\r\x00\n\x00"} {
		if err := os.WriteFile(file, []byte(saved), 0o600); err != nil {
			t.Fatal(err)
		}
		if got, err := (credential{file: file}).get(t.Context()); got != "pé " {
			t.Errorf("%q: got %q, %v", saved, got, err)
		}
	}
}
