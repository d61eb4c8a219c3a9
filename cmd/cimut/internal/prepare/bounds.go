package prepare

import (
	"fmt"
	"path"
	"slices"
	"strings"

	"github.com/bmatcuk/doublestar/v4"
)

// permit applies allow and deny. Only a file's real path can allow it; the path as written can also deny it.
func (p *preparation) permit(file *sourceFile) error {
	names := p.namesOf(file.path, file.holder)
	// Each path is judged apart, because only one of them may be under a source root.
	for _, ofOnePath := range [][]string{names, p.namesOf(file.written, file.holder)} {
		if pattern, denied := firstMatch(p.file.Deny, ofOnePath); denied {
			return fmt.Errorf("%s is denied by the pattern %q", file.path, pattern)
		}
	}
	if _, allowed := firstMatch(p.file.Allow, names); !allowed && len(p.file.Allow) > 0 {
		return fmt.Errorf("%s matches no pattern of allow", file.path)
	}
	return nil
}

// namesOf returns the ways a pattern can name a path: as it is, and from each source root that holds it.
func (p *preparation) namesOf(absolute string, at *place) []string {
	names := []string{absolute}
	for _, root := range p.roots() {
		for _, dir := range []string{root, at.dirs[root]} {
			if relative, ok := under(dir, absolute); ok {
				names = append(names, relative, path.Join(root, relative))
			}
		}
	}
	return names
}

func under(dir, absolute string) (relative string, ok bool) {
	relative, ok = strings.CutPrefix(absolute, strings.TrimSuffix(dir, "/")+"/")
	return relative, ok && dir != ""
}

// firstMatch takes a pattern to cover all that is below what it matches, and one without a slash to match at any depth.
func firstMatch(patterns, names []string) (string, bool) {
	for _, pattern := range patterns {
		glob := path.Clean(pattern)
		anyDepth := !strings.Contains(glob, "/")
		if anyDepth {
			glob = "**/" + glob
		}
		for _, name := range names {
			// A directory above the source root must not let "nova" allow all of /opt/stack/nova.
			if anyDepth && path.IsAbs(name) && slices.ContainsFunc(names, func(n string) bool { return !path.IsAbs(n) }) {
				continue
			}
			if doublestar.MatchUnvalidated(glob, name) || doublestar.MatchUnvalidated(path.Join(glob, "**"), name) {
				return pattern, true
			}
		}
	}
	return "", false
}
