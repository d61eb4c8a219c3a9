package scan

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"unicode"
	"unicode/utf8"

	"cimut/pkg/container"
	"cimut/pkg/fault"
	"cimut/pkg/remote"
)

var (
	errTooLarge = fmt.Errorf("it is larger than the limit of %d MiB", fault.MaxSourceSize>>20)
	errBadName  = errors.New("a fault file cannot hold its name")

	testDirs      = []string{"tests", "test", "testing", "unittests"}
	migrationDirs = []string{"migrations", "migrate_repo", "alembic", "alembic_migrations", "legacy_migrations", "api_migrations"}
	foreignDirs   = []string{"__pycache__", "node_modules"}
)

// Source is a file to scan.
type Source struct {
	// Name is what its faults call it. Path is where it is.
	Name, Path string
	size       int64
	read       func(context.Context, string) ([]byte, error)
}

// Read returns the file's content.
func (s Source) Read(ctx context.Context) ([]byte, error) {
	switch {
	case s.size > fault.MaxSourceSize:
		return nil, errTooLarge
	case !utf8.ValidString(s.Name) || strings.ContainsFunc(s.Name, unicode.IsControl):
		return nil, errBadName
	}
	return s.read(ctx, s.Path)
}

func isUnreadable(err error) bool {
	return errors.Is(err, errTooLarge) || errors.Is(err, errBadName) || errors.Is(err, fs.ErrPermission) && !errors.Is(err, remote.ErrUnreachable)
}

// Distinct sorts sources by name, and drops those that were found twice.
func Distinct(sources []Source) []Source {
	slices.SortStableFunc(sources, func(a, b Source) int { return strings.Compare(a.Name, b.Name) })
	return slices.CompactFunc(sources, func(a, b Source) bool { return a.Name == b.Name })
}

func isTest(name string) bool {
	base := path.Base(name)
	return strings.HasPrefix(base, "test_") || strings.HasSuffix(base, "_test.py") || slices.Contains([]string{"conftest.py", "test.py", "tests.py"}, base) ||
		slices.ContainsFunc(strings.Split(path.Dir(name), "/"), func(dir string) bool { return slices.Contains(testDirs, dir) })
}

func isLeftOut(dir string) bool {
	return strings.HasPrefix(dir, ".") || slices.Contains(testDirs, dir) || slices.Contains(migrationDirs, dir) || slices.Contains(foreignDirs, dir)
}

// wants reports whether to scan a file that lies at below within a directory that the user named.
func (s *Scanner) wants(name, below string) bool {
	parts := strings.Split(below, "/")
	if isTest(below) || slices.ContainsFunc(parts[:len(parts)-1], isLeftOut) {
		return false
	}
	return len(s.builtin) > 0 && path.Ext(name) == ".py" || slices.ContainsFunc(s.patterns, func(p *pattern) bool { return p.covers(name, nil) })
}

// nameUnder returns a path as seen from root, or unchanged if it lies elsewhere.
func nameUnder(root, absolute string) string {
	if relative, ok := strings.CutPrefix(absolute, strings.TrimSuffix(root, "/")+"/"); ok && root != "" {
		return relative
	}
	return absolute
}

// Local lists the files at these paths on this machine, named from root. A relative path is looked for under root first.
func (s *Scanner) Local(root string, paths []string) ([]Source, error) {
	root, err := filepath.Abs(root)
	if err != nil {
		return nil, err
	}
	if _, err := os.ReadDir(root); err != nil {
		return nil, fmt.Errorf("the root: %w", err)
	}
	var sources []Source
	for _, given := range paths {
		top := filepath.Join(root, given)
		if _, err := os.Stat(top); err != nil || filepath.IsAbs(given) {
			if top, err = filepath.Abs(given); err != nil {
				return nil, err
			}
		}
		found, err := s.walk(root, top)
		if errors.Is(err, fs.ErrNotExist) {
			return nil, fmt.Errorf("there is no file or directory %s under %s", given, root)
		} else if err != nil {
			return nil, err
		}
		sources = append(sources, found...)
	}
	return Distinct(sources), nil
}

// walk follows a link only if it is top itself, so that no file is found under two names.
func (s *Scanner) walk(root, top string) (sources []Source, err error) {
	source := func(path string, info fs.FileInfo) Source {
		return Source{nameUnder(root, path), path, info.Size(), func(_ context.Context, path string) ([]byte, error) { return os.ReadFile(path) }}
	}
	if info, err := os.Stat(top); err != nil {
		return nil, err
	} else if info.Mode().IsRegular() {
		return []Source{source(top, info)}, nil
	}
	err = filepath.WalkDir(top+"/", func(path string, entry fs.DirEntry, err error) error {
		switch {
		case err != nil:
			return err
		case entry.IsDir() && path != top+"/" && isLeftOut(entry.Name()):
			return fs.SkipDir
		case !entry.Type().IsRegular() || !s.wants(nameUnder(root, path), nameUnder(top, path)):
			return nil
		}
		info, err := entry.Info()
		if err == nil {
			sources = append(sources, source(path, info))
		}
		return err
	})
	return sources, err
}

// listScript prints nothing if $1 is missing; otherwise its real path, its files of more than $2 bytes, an x, and all its files.
const listScript = `[ -e "$1" ] || exit 0
printf '%s\0' "$(readlink -f "$1")" && find -H "$1" -type f -size +"$2"c -print0 && printf 'x\0' && find -H "$1" -type f -print0`

// Remote lists the files at an absolute path on a host or in a container, named from root, and says whether the path exists there.
func (s *Scanner) Remote(ctx context.Context, files container.Files, root, top string) (sources []Source, exists bool, err error) {
	output, err := files.Output(ctx, remote.Command{Script: listScript, Args: []string{top, strconv.Itoa(fault.MaxSourceSize)}, Root: true})
	if err != nil || len(output) == 0 {
		return nil, false, err
	}
	lines := strings.Split(strings.TrimSuffix(string(output), "\x00"), "\x00")
	real, lines := lines[0], lines[1:]
	read := func(ctx context.Context, name string) ([]byte, error) {
		return files.ReadFile(ctx, path.Join(real, strings.TrimPrefix(name, top)))
	}
	divider := max(slices.Index(lines, "x"), 0)
	for _, path := range lines[divider+1:] {
		source := Source{Name: nameUnder(root, path), Path: path, read: read}
		if slices.Contains(lines[:divider], path) {
			source.size = fault.MaxSourceSize + 1
		}
		if path == top || s.wants(source.Name, nameUnder(top, path)) {
			sources = append(sources, source)
		}
	}
	return sources, true, nil
}
