// Package docs lets tests read the project's Markdown, so that what it shows is checked.
package docs

import (
	"os"
	"path/filepath"
	"regexp"
	"runtime"
	"testing"
)

// Root returns the repository's directory.
func Root() string {
	_, here, _, _ := runtime.Caller(0)
	return filepath.Join(here, "../../../..")
}

// Pages returns every page, by its path from the Root.
func Pages(t testing.TB) (pages []string) {
	t.Helper()
	for _, pattern := range []string{"README.md", "docs/*.md", "deploy/*/README.md", "examples/*/README.md"} {
		paths, err := filepath.Glob(filepath.Join(Root(), pattern))
		if err != nil || len(paths) == 0 {
			t.Fatalf("no page matches %s: %v", pattern, err)
		}
		for _, path := range paths {
			pages = append(pages, path[len(Root())+1:])
		}
	}
	return pages
}

// Text returns a page.
func Text(t testing.TB, page string) string {
	t.Helper()
	text, err := os.ReadFile(filepath.Join(Root(), page))
	if err != nil {
		t.Fatal(err)
	}
	return string(text)
}

// Blocks returns a page's fenced blocks in one language.
func Blocks(t testing.TB, page, language string) (blocks []string) {
	t.Helper()
	for _, block := range regexp.MustCompile("(?s)```"+language+"\n(.*?)```").FindAllStringSubmatch(Text(t, page), -1) {
		blocks = append(blocks, block[1])
	}
	return blocks
}
