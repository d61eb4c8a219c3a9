package python

import (
	"strings"
	"testing"
)

func TestOffsetsAndNamesInEveryEncoding(t *testing.T) {
	const plain = "# NOTE\nclass A:\n    @wraps(1)\n    def f(self, NAME='NOTE'):\n        def g():\n            target(NAME)  # NOTE\n\nlast = 1\n"
	utf8 := strings.NewReplacer("NOTE", strings.Repeat("é€", 2000), "NAME", "café").Replace(plain)
	for name, source := range map[string]string{
		"UTF-8":   utf8,
		"BOM":     "\xef\xbb\xbf" + utf8,
		"CRLF":    strings.ReplaceAll(utf8, "\n", "\r\n"),
		"tabs":    strings.ReplaceAll(utf8, "    ", "\t"),
		"Latin-1": strings.NewReplacer("NOTE", "\xe9\xff", "NAME", "caf\xe9").Replace(plain),
	} {
		t.Run(name, func(t *testing.T) {
			tree := Parse([]byte(source))
			if !tree.Valid() {
				t.Fatal("not valid")
			}
			at := strings.Index(source, "target")
			if node := tree.Root.Covering(at, at+1); string(tree.Text(node)) != "target" || !node.InFunction() {
				t.Errorf("found %q", tree.Text(node))
			}
			for text, want := range map[string]string{"target": "A.f.g", "wraps": "A.f", "self": "A.f", "class": "A", "last": ""} {
				if got := tree.Function(strings.Index(source, text)); got != want {
					t.Errorf("%s is in %q, want %q", text, got, want)
				}
			}
		})
	}
}

func TestValid(t *testing.T) {
	for source, want := range map[string]bool{
		"":                                    true,
		"if a: b; c\nd\n":                     true,
		"if a:\n    b; \\\n  c\n":             true,
		"def f:\n    pass\n":                  false,
		"def f():\n":                          false,
		"a\n    b\n":                          false,
		"def f():\n    a\n\t    b\n":          false,
		"def f():\n        a\n    b\nc = 1\n": false,
	} {
		if got := Parse([]byte(source)).Valid(); got != want {
			t.Errorf("Valid(%q) = %v", source, got)
		}
	}
}
