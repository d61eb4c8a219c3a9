package textfile

import (
	"os"
	"path/filepath"
	"strings"
	"testing"
)

func TestRead(t *testing.T) {
	const limit = 1 << 20
	path, full := filepath.Join(t.TempDir(), "file"), strings.Repeat("x", limit)
	for saved, want := range map[string]string{
		"": "", "é": "é", "\xe9": "\xe9", "\ufeffé": "é", "\xff\xfe\xe9\x00": "é", "\xfe\xff\x00\xe9": "é", full: full,
		"a\rb\r": "a\nb\n", "a\rb\r\n": "a\rb\r\n",
		full + "x": "read " + path + ": the file is larger than the limit of 1 MiB",
	} {
		if err := os.WriteFile(path, []byte(saved), 0o600); err != nil {
			t.Fatal(err)
		}
		got, err := Read(path, limit)
		if err != nil {
			got = []byte(err.Error())
		}
		if string(got) != want {
			t.Errorf("%.20q: got %.200q, want %.200q", saved, got, want)
		}
	}
}
