package campaign

import (
	"cmp"
	"os"
	"path/filepath"
	"reflect"
	"slices"
	"strings"

	"github.com/bmatcuk/doublestar/v4"

	"cimut/pkg/remote"
)

// File is a loaded campaign, which remembers where each setting and fault is written.
type File struct {
	Campaign
	// Path is the campaign file, as the user named it.
	Path string
	// Notes holds what is odd but not wrong.
	Notes []string

	settings *decoder
	faults   map[string]Place
}

// Load reads a campaign file and the fault files it includes. The error, if any, is Problems, and holds all of them.
// A campaign may have no faults yet, so that it can name the target of a scan.
func Load(path string) (*File, error) {
	root, problems := readDocument(path)
	if problems != nil {
		return nil, problems
	}
	if root == nil {
		return nil, fileProblem(path, 0, "the file is empty")
	}
	file := &File{Path: path, settings: newDecoder(path), faults: map[string]Place{}}
	file.settings.decode(root, reflect.ValueOf(&file.Campaign).Elem(), "", true)
	dir, err := filepath.Abs(filepath.Dir(path))
	if err != nil {
		return nil, fileProblem(path, 0, "%v", err)
	}
	file.Dir = dir
	countProblems := file.validateCounts()
	file.Name = cmp.Or(file.Name, SafeName(strings.TrimSuffix(filepath.Base(path), filepath.Ext(path))))
	file.SetDefaults()
	file.resolvePaths()

	list := faultList{places: file.faults}
	list.addDecoded(file.Faults, file.settings)
	includeProblems := file.readIncludes(&list)
	file.Faults, file.Notes = list.faults, list.notes

	problems = slices.Concat(file.settings.problems, list.problems, file.unknownFaultHosts())
	for _, problem := range slices.Concat(countProblems, file.validate(), includeProblems) {
		if !file.unreadable(problem.Path) {
			problems = append(problems, PlacedProblem{file.Place(problem.Path), problem})
		}
	}
	if err := problems.Err(); err != nil {
		return nil, err
	}
	return file, nil
}

// Place returns where a setting such as targets[0].hosts[1].ssh is written.
func (f *File) Place(path string) Place {
	if f.settings == nil {
		return Place{File: f.Path}
	}
	return f.settings.place(path)
}

// FaultPlace returns where a fault is written. A generated fault is placed at the scan section.
func (f *File) FaultPlace(id string) Place {
	if place, ok := f.faults[id]; ok {
		return place
	}
	return f.Place("scan")
}

// unreadable reports whether a setting's value was refused, so that what follows from that is not reported too.
func (f *File) unreadable(path string) bool {
	return f.settings.isSet(path) && slices.ContainsFunc(f.settings.problems, func(p PlacedProblem) bool { return p.Path == path })
}

// readIncludes reads each included file once, in the order of the patterns and then of the names.
func (f *File) readIncludes(list *faultList) []Problem {
	var problems []Problem
	seen := map[string]bool{f.LocalPath(filepath.Base(f.Path)): true}
	for i, pattern := range f.Include {
		paths, err := f.matchInclude(pattern)
		if err != nil || len(paths) == 0 {
			problems = append(problems, Problem{itemPath("include", i), "no file matches " + f.LocalPath(pattern)})
		}
		for _, path := range paths {
			if seen[path] {
				continue
			}
			seen[path] = true
			before := len(list.faults)
			if list.read(f.shown(path)); len(list.faults) == before {
				list.notes = append(list.notes, f.shown(path)+" holds no faults")
			}
		}
	}
	return problems
}

func (f *File) matchInclude(pattern string) ([]string, error) {
	if _, err := os.Stat(f.LocalPath(pattern)); err == nil {
		return []string{f.LocalPath(pattern)}, nil
	}
	// The campaign's directory is a plain path, whatever characters it holds.
	base, rest := doublestar.SplitPattern(pattern)
	base = f.LocalPath(base)
	paths, err := doublestar.Glob(os.DirFS(base), rest, doublestar.WithFilesOnly())
	for i := range paths {
		paths[i] = filepath.Join(base, paths[i])
	}
	slices.Sort(paths)
	return paths, err
}

// shown names a file under the campaign's directory the way the user named the campaign.
func (f *File) shown(path string) string {
	if relative, ok := strings.CutPrefix(path, f.Dir+string(filepath.Separator)); ok {
		return filepath.Join(filepath.Dir(f.Path), relative)
	}
	return path
}

// LocalPath makes a path on this machine absolute: ~ is the home directory, and the rest is relative to the campaign file.
func (c *Campaign) LocalPath(path string) string {
	if path = remote.ExpandHome(path); path == "" || filepath.IsAbs(path) {
		return path
	}
	return filepath.Join(c.Dir, path)
}

func (f *File) resolvePaths() {
	for i := range f.Targets {
		target := &f.Targets[i]
		target.CloudsFile = f.LocalPath(target.CloudsFile)
		for j := range target.Hosts {
			for _, path := range LocalFiles(&target.Hosts[j].Config) {
				*path = f.LocalPath(*path)
			}
		}
	}
}

// LocalFiles returns the settings of a login that name files on this machine.
func LocalFiles(c *remote.Config) []*string {
	return []*string{&c.IdentityFile, &c.KnownHosts, &c.SSHConfig, &c.PasswordFile, &c.SudoPasswordFile, &c.PassphraseFile}
}
