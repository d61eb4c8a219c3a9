package prepare

import (
	"context"
	"fmt"
	"maps"
	"path"
	"slices"
	"strings"

	"golang.org/x/sync/errgroup"

	"cimut/pkg/fault"
	"cimut/pkg/plan"
)

const parallelReads = 8

// sourceFile is a file that faults name, as it was found on the hosts.
type sourceFile struct {
	// err says why no fault can go into it.
	err error
	// path is the real path, root the source root it was found under, and written the path before links were followed.
	path, root, written string
	source              plan.Source
	holder              *place
	content             []byte
}

// findFiles looks for the faults' files on every host, and returns them by the name that the faults use.
// A file is left out if it may be on a host that does not answer.
func (p *preparation) findFiles(ctx context.Context, faults []fault.Fault) map[string]*sourceFile {
	names := map[string]bool{}
	for _, f := range faults {
		for _, edit := range f.AllEdits() {
			names[edit.File] = true
		}
	}
	paths := p.roots()
	for name := range names {
		paths = append(paths, slices.Collect(maps.Keys(p.candidates(name)))...)
	}
	if len(paths) == 0 {
		paths = []string{"/"}
	}
	p.eachSite(func(s *site) {
		each(s.places(), func(at *place) {
			var err error
			if at.listing, err = list(ctx, at, paths); err != nil {
				p.problem(at.host.setting, "cannot look for the sources on %s: %v", at, err)
			}
		})
		s.hosts = slices.DeleteFunc(s.hosts, func(h *host) bool {
			return slices.ContainsFunc(h.places, func(at *place) bool { return at.files == nil })
		})
		p.checkRoots(s)
	})

	files := map[string]*sourceFile{}
	var reads errgroup.Group
	reads.SetLimit(parallelReads)
	for name := range names {
		file := &sourceFile{source: plan.Source{Hosts: map[string][]string{}, Copies: map[string][]plan.Copy{}}}
		if file.err = p.resolve(name, file); file.err == nil && file.holder == nil {
			continue
		}
		files[name] = file
		if file.err == nil {
			reads.Go(func() error { file.err = file.read(ctx); return nil })
		}
	}
	_ = reads.Wait() // Each file keeps its own error.
	return files
}

func (p *preparation) roots() []string {
	var roots []string
	for _, root := range p.file.SourceRoot {
		roots = append(roots, path.Clean(root))
	}
	slices.Sort(roots)
	return slices.Compact(roots)
}

func (p *preparation) checkRoots(s *site) {
	for module, root := range p.file.SourceRoot {
		if s.complete() && !slices.ContainsFunc(s.places(), func(at *place) bool { return at.dirs[path.Clean(root)] != "" }) {
			p.problem(strings.TrimSuffix("source_root."+module, "."), "no %s of target %s has the directory %s", p.kindOfPlace(), s.Name, root)
		}
	}
}

// candidates returns the paths that a fault's file may mean, each with its source root.
func (p *preparation) candidates(name string) map[string]string {
	if path.IsAbs(name) {
		return map[string]string{path.Clean(name): ""}
	}
	if escapes(name) {
		return nil
	}
	candidates := map[string]string{}
	for _, root := range p.roots() {
		candidates[path.Join(root, name)] = root
	}
	return candidates
}

func escapes(name string) bool { return strings.HasPrefix(path.Clean(name)+"/", "../") }

// resolve fills in where a file is. It must be one and the same file in every place that has it.
func (p *preparation) resolve(name string, file *sourceFile) error {
	candidates := p.candidates(name)
	if escapes(name) {
		return fmt.Errorf("%s leads out of the source root", name)
	}
	if len(candidates) == 0 {
		return fmt.Errorf("%s is relative, and the campaign has no source_root", name)
	}
	paths := slices.Sorted(maps.Keys(candidates))
	// nova/api.py means the copy under nova's own root, even if another root has one too.
	module, _, _ := strings.Cut(path.Clean(name), "/")
	if root, own := p.file.SourceRoot[module]; own && module != "" && p.anyPlaceHas(path.Join(root, name)) {
		paths = []string{path.Join(root, name)}
	}
	for _, s := range p.sites {
		for _, at := range s.places() {
			for _, written := range paths {
				found, ok := at.files[written]
				if !ok {
					continue
				}
				if file.holder == nil {
					file.path, file.root, file.written = found.real, candidates[written], written
					file.holder, file.source.SHA256 = at, found.sha256
				}
				if err := file.accept(found, s, at); err != nil {
					return err
				}
			}
		}
		if s.complete() && len(file.source.Hosts[s.Name]) == 0 {
			return fmt.Errorf("no %s of target %s has the file %s", p.kindOfPlace(), s.Name, strings.Join(paths, " or "))
		}
	}
	if file.holder == nil {
		return nil
	}
	return p.permit(file)
}

func (p *preparation) anyPlaceHas(path string) bool {
	return slices.ContainsFunc(p.sites, func(s *site) bool {
		return slices.ContainsFunc(s.places(), func(at *place) bool { return at.files[path].real != "" })
	})
}

func (f *sourceFile) accept(found entry, s *site, at *place) error {
	h := at.host
	switch {
	case found.size > fault.MaxSourceSize:
		return fmt.Errorf("%s is larger than the limit of %d MiB", found.real, fault.MaxSourceSize>>20)
	case found.sha256 == "-":
		return fmt.Errorf("%s may not read %s on %s: set sudo: true, or log in as its owner", h.user, found.real, h.Name)
	case found.real != f.path:
		return fmt.Errorf("the file is both %s on %s and %s on %s: it must have one real path, so name it by that",
			f.path, f.holder, found.real, at)
	case found.sha256 != f.source.SHA256:
		return fmt.Errorf("%s differs between %s (%s) and %s (%s): every copy must be the same",
			f.path, f.holder, f.holder.host.setting, at, h.setting)
	case !slices.Contains(f.source.Hosts[s.Name], h.Name):
		f.source.Hosts[s.Name] = append(f.source.Hosts[s.Name], h.Name)
	}
	if at.container != nil {
		held := plan.Copy{Host: h.Name, Container: at.container.Name, Address: at.container.Address(f.path)}
		if !slices.Contains(f.source.Copies[s.Name], held) {
			f.source.Copies[s.Name] = append(f.source.Copies[s.Name], held)
		}
	}
	return nil
}

func (f *sourceFile) read(ctx context.Context) (err error) {
	if f.content, err = f.holder.ReadFile(ctx, f.path); err != nil {
		return fmt.Errorf("read %s on %s: %w", f.path, f.holder, err)
	}
	if fault.Hash(f.content) != f.source.SHA256 {
		return fmt.Errorf("%s on %s changed while it was being read", f.path, f.holder)
	}
	return nil
}
