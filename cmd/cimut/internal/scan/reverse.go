package scan

import (
	"bytes"
	"errors"
	"fmt"
	"path"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/bluekeyes/go-gitdiff/gitdiff"

	"cimut/pkg/campaign"
	"cimut/pkg/fault"
	"cimut/pkg/textfile"
)

var (
	proseDirs  = []string{"releasenotes", "doc", "docs", "api-ref", "api-guide", "changelog.d", "newsfragments"}
	proseNames = regexp.MustCompile(`(?i)\.(rst|md)$|(^|/)(changelog|changes|news|history|authors)(\.txt)?$`)
	// twoTrees is the header of a diff of two directories, such as a/x.py and b/x.py.
	twoTrees = regexp.MustCompile(`(?m)^--- ([^/\s]+)/([^\t\n]+).*\n\+\+\+ ([^/\s]+)/([^\t\n]+)`)
	// paddedHeader gives away a patch copied from a terminal, which fills every line up with spaces.
	paddedHeader = regexp.MustCompile(`(?m)^\+\+\+ .* \n@@ .* $`)
	padding      = regexp.MustCompile(`(?m) +$`)
)

// Lookup returns the content of a file that a patch names.
type Lookup func(name string) ([]byte, error)

// Reverse returns the fault that undoes a patch, or its changes under paths if any are given.
// With a lookup, each edit is found in its file, with less context if that has changed.
func Reverse(patchFile string, paths []string, lookup Lookup) (*Result, error) {
	files, err := readPatch(patchFile)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", patchFile, err)
	}
	result := &Result{Population: 1}
	var edits []fault.Edit
	for _, file := range files {
		if why := whyLeftOut(file, paths); why != "" {
			result.Notes = append(result.Notes, fmt.Sprintf("left out %s: %s", file.NewName, why))
			continue
		}
		if slices.ContainsFunc(edits, func(e fault.Edit) bool { return e.File == file.NewName }) {
			return nil, fmt.Errorf("%s: it changes %s twice: make one diff of the commits", patchFile, file.NewName)
		}
		undone, err := undo(file, lookup)
		if err != nil {
			return nil, fmt.Errorf("%s: %s: %w", patchFile, file.NewName, err)
		}
		edits = append(edits, undone...)
		result.Files++
	}
	if len(edits) == 0 {
		return nil, fmt.Errorf("%s: it changes no source file\n%s", patchFile, strings.Join(result.Notes, "\n"))
	}
	reversed := fault.Fault{ID: "reverse-" + campaign.SafeName(strings.TrimSuffix(filepath.Base(patchFile), filepath.Ext(patchFile))), Edits: edits}
	if len(edits) == 1 {
		reversed.Edit, reversed.Edits = edits[0], nil
	}
	result.Faults = []fault.Fault{reversed}
	return result, nil
}

// readPatch gives each file a NewName, as seen from the top of its tree.
func readPatch(name string) ([]*gitdiff.File, error) {
	raw, err := textfile.Read(name, fault.MaxSourceSize)
	if err != nil {
		return nil, errors.Unwrap(err)
	}
	raw = bytes.ReplaceAll(bytes.ReplaceAll(raw, []byte("\r\r\n"), []byte("\n")), []byte("\r\n"), []byte("\n"))
	text := strings.TrimSuffix(fault.Index(raw).Decode(raw), "\n") + "\n"
	if paddedHeader.MatchString(text) {
		text = padding.ReplaceAllString(text, "")
	}
	files, _, err := gitdiff.Parse(strings.NewReader(text))
	if err != nil {
		return nil, fmt.Errorf("not a valid patch: %s", strings.TrimPrefix(err.Error(), "gitdiff: "))
	} else if len(files) == 0 {
		return nil, errors.New("not a patch in git or unified format")
	}
	below := map[string]string{}
	for _, header := range twoTrees.FindAllStringSubmatch(text, -1) {
		if header[1] != header[3] && header[2] == header[4] && !strings.Contains(text, "diff --git ") {
			below[header[3]+"/"+header[4]] = header[4]
		}
	}
	for _, file := range files {
		if file.IsDelete {
			file.NewName = file.OldName
		} else if name, ok := below[file.NewName]; ok {
			file.NewName = name
		}
		file.NewName = path.Clean(file.NewName)
	}
	return files, nil
}

func whyLeftOut(file *gitdiff.File, paths []string) string {
	name := file.NewName
	switch {
	case len(paths) > 0 && !slices.ContainsFunc(paths, func(p string) bool { return strings.HasPrefix(name+"/", path.Clean(p)+"/") || path.Clean(p) == "." }):
		return "not under the paths given"
	case isTest(name):
		return "a test"
	case proseNames.MatchString(name) || slices.Contains(proseDirs, strings.Split(name, "/")[0]):
		return "release notes or documentation"
	case file.IsNew:
		return "the fix added it, and a fault removes no file"
	case len(file.TextFragments) == 0 && !file.IsBinary && !file.IsRename && !file.IsDelete:
		return "its text does not change"
	}
	return ""
}

func undo(file *gitdiff.File, lookup Lookup) (edits []fault.Edit, err error) {
	if file.IsDelete || file.IsRename || file.IsBinary {
		return nil, errors.New("a fault can only edit text, and this file is deleted, renamed or binary: to go on without it, name the other paths")
	}
	var source *fault.Source
	if lookup != nil {
		content, err := lookup(file.NewName)
		if err != nil {
			return nil, err
		}
		source = fault.Index(content)
	}
	for _, hunk := range file.TextFragments {
		edit := reversedHunk(file.NewName, hunk, 0)
		switch {
		case edit.Original == "":
			err = errors.New("it only deletes, and has no context to say where: make the patch with -U3")
		case edit.Original == edit.Mutated:
			continue // Only line endings changed.
		case source != nil:
			edit, err = locateHunk(source, file.NewName, hunk)
		}
		if err != nil {
			return nil, fmt.Errorf("the hunk at line %d: %w", hunk.NewPosition, err)
		}
		edits = append(edits, edit)
	}
	return edits, nil
}

// reversedHunk leaves out up to fuzz lines of context at either end.
func reversedHunk(name string, hunk *gitdiff.TextFragment, fuzz int64) fault.Edit {
	leading, trailing := min(fuzz, hunk.LeadingContext), min(fuzz, hunk.TrailingContext)
	var fixed, broken strings.Builder
	for _, line := range hunk.Lines[leading : int64(len(hunk.Lines))-trailing] {
		text := strings.TrimPrefix(line.Line, "\ufeff")
		if line.New() {
			fixed.WriteString(text)
		}
		if line.Old() {
			broken.WriteString(text)
		}
	}
	return fault.Edit{File: name, Line: int(hunk.NewPosition + leading), Original: fixed.String(), Mutated: broken.String()}
}

func locateHunk(source *fault.Source, name string, hunk *gitdiff.TextFragment) (fault.Edit, error) {
	for fuzz := range max(hunk.LeadingContext, hunk.TrailingContext) + 1 {
		edit := reversedHunk(name, hunk, fuzz)
		if match, err := source.Locate(edit); err == nil {
			// A match in the middle of a line is other code.
			first, _, _ := strings.Cut(edit.Original, "\n")
			if line, _ := source.Line(match.Line); line == first {
				edit.Line = match.Line
				return edit, nil
			}
		}
	}
	return fault.Edit{}, errors.New("its fixed lines are not in the file, or not just once: this version lacks the fix, or has changed it since")
}
