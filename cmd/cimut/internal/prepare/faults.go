package prepare

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"maps"
	"path"
	"slices"
	"strings"

	"cimut/pkg/fault"
	"cimut/pkg/plan"
)

// locateFaults fills the plan's faults and sources, and returns the sources' content by path.
func (p *preparation) locateFaults(faults []fault.Fault, files map[string]*sourceFile) map[string][]byte {
	contents, indexes := map[string][]byte{}, map[string]*fault.Source{}
	for _, file := range files {
		if file.err == nil {
			p.plan.Sources[file.path] = file.source
			contents[file.path], indexes[file.path] = file.content, fault.Index(file.content)
		}
	}
	p.reportFiles(faults, files)
	for _, f := range faults {
		if slices.ContainsFunc(f.AllEdits(), func(e fault.Edit) bool { return files[e.File] == nil || files[e.File].err != nil }) {
			continue
		}
		located, errs := p.locate(f, files, indexes)
		for _, err := range errs {
			p.faultProblem(f, "%v", err)
		}
		if located.Drift != "" {
			p.note("%s: fault %s: %s", p.file.FaultPlace(f.ID), f.ID, located.Drift)
		}
		p.plan.Faults = append(p.plan.Faults, located)
	}
	maskDiffs(p.plan, p.file.Mask, contents)
	return contents
}

// reportFiles reports each unusable file once, at the first fault that names it.
func (p *preparation) reportFiles(faults []fault.Fault, files map[string]*sourceFile) {
	users := map[string][]fault.Fault{}
	for _, f := range faults {
		for _, edit := range f.AllEdits() {
			if file := files[edit.File]; file != nil && file.err != nil {
				users[edit.File] = append(users[edit.File], f)
			}
		}
	}
	for name, faults := range users {
		others := ""
		if len(faults) > 1 {
			others = fmt.Sprintf(" (%d edits name this file)", len(faults))
		}
		p.faultProblem(faults[0], "%v%s", files[name].err, others)
	}
}

func (p *preparation) locate(f fault.Fault, files map[string]*sourceFile, indexes map[string]*fault.Source) (plan.Fault, []error) {
	located := plan.Fault{Fault: f, Module: p.moduleOf(files[f.AllEdits()[0].File]), Changes: plan.Changes{}}
	var drifts []string
	var errs []error
	changes := false
	for _, edit := range f.AllEdits() {
		file := files[edit.File]
		errs = append(errs, p.hostsWithout(f.Hosts, file)...)
		match, err := indexes[file.path].Locate(edit)
		if err != nil {
			errs = append(errs, fmt.Errorf("%s: %w", file.path, err))
			continue
		}
		if match.Drift != "" {
			drifts = append(drifts, edit.File+": "+match.Drift)
		}
		changes = changes || !bytes.Equal(file.content[match.Splice.Start:match.Splice.End], match.Splice.Text)
		located.Changes[file.path] = append(located.Changes[file.path], match.Splice)
	}
	located.Drift = strings.Join(drifts, "; ")
	for _, path := range slices.Sorted(maps.Keys(located.Changes)) {
		diff, err := indexes[path].Diff(path, located.Changes[path])
		if err != nil {
			errs = append(errs, fmt.Errorf("two of its edits overlap in %s", path))
		}
		located.Diff += diff
	}
	if len(errs) == 0 && !changes {
		errs = append(errs, errors.New("it changes nothing"))
	}
	return located, errs
}

func (p *preparation) hostsWithout(names []string, file *sourceFile) []error {
	var errs []error
	for _, s := range p.sites {
		for _, name := range names {
			if s.complete() && !slices.Contains(file.source.Hosts[s.Name], name) {
				errs = append(errs, fmt.Errorf("the host %s of target %s does not have %s", name, s.Name, file.path))
			}
		}
	}
	return errs
}

// moduleOf names the module whose own root holds a file, or else the module that a directory of its path is named after.
func (p *preparation) moduleOf(file *sourceFile) string {
	modules := slices.Sorted(maps.Keys(p.file.Services.Modules))
	var owners []string
	deepest := ""
	for _, module := range modules {
		root, own := p.file.SourceRoot[module]
		root = path.Clean(root)
		if _, inside := under(root, file.written); !own || !inside || len(root) < len(deepest) {
			continue
		}
		if len(root) > len(deepest) {
			owners, deepest = nil, root
		}
		owners = append(owners, module)
	}
	if len(owners) > 0 {
		modules = owners
	}
	if len(modules) == 1 {
		return modules[0]
	}
	relative, _ := under(cmp.Or(file.root, "/"), file.written)
	for dir := range strings.SplitSeq(path.Dir(relative)+"/"+file.root, "/") {
		if slices.Contains(modules, dir) {
			return dir
		}
	}
	return ""
}
