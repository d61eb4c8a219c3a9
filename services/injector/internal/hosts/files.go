package hosts

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"

	"cimut/pkg/container"
	"cimut/pkg/evidence"
	"cimut/pkg/fault"
	"cimut/pkg/journal"
	"cimut/pkg/plan"
	"cimut/pkg/probe"
	"cimut/pkg/target"
)

// Apply makes changes on every host that has their files. F is the fault they are for, or nil for the guards.
// After an error some hosts may be changed; Restore undoes them.
func (h *Hosts) Apply(ctx context.Context, changes plan.Changes, f *plan.Fault) ([]evidence.FileChange, error) {
	h.applied = true
	made, err := target.Each(ctx, h.hosts, func(ctx context.Context, host *target.Host) ([]evidence.FileChange, error) {
		var batch []journal.Change
		var files []evidence.FileChange
		for _, path := range slices.Sorted(maps.Keys(changes)) {
			addresses := h.plan.Addresses(path, h.target, host.Name)
			if !gets(host, f) || len(addresses) == 0 {
				continue
			}
			change, err := h.change(ctx, host, path, changes[path], f)
			if err != nil {
				return nil, err
			}
			for _, change.Path = range addresses {
				batch = append(batch, change)
				files = append(files, evidence.FileChange{Host: host.Name, Path: change.Path, Original: change.Base, Mutated: fault.Hash(change.Content)})
			}
		}
		if len(batch) == 0 {
			return nil, nil
		}
		return files, h.holds[host.Name].Apply(ctx, batch)
	})
	files := slices.Concat(made...)
	h.unrestored = append(h.unrestored, files...)
	return files, err
}

func gets(host *target.Host, f *plan.Fault) bool {
	return f == nil || f.GoesTo(host.Name)
}

func (h *Hosts) change(ctx context.Context, host *target.Host, path string, splices []fault.Splice, f *plan.Fault) (journal.Change, error) {
	change := journal.Change{Base: h.plan.Sources[path].SHA256, New: "(probes and switches)"}
	original, err := h.original(ctx, host, path)
	if err != nil {
		return change, err
	}
	if f != nil {
		first := f.Changes[path][0]
		change.Line = 1 + bytes.Count(original[:first.Start], []byte("\n"))
		change.Old, change.New = string(original[first.Start:first.End]), string(first.Text)
	}
	if h.plan.Slots > 0 {
		if splices, err = probe.On(host, h.plan).Bind(ctx, splices); err != nil {
			return change, err
		}
	}
	change.Content, err = fault.Apply(original, splices)
	return change, err
}

func (h *Hosts) original(ctx context.Context, host *target.Host, path string) ([]byte, error) {
	if cached, ok := h.originals.Load(path); ok {
		return cached.([]byte), nil
	}
	content, err := container.ReadFile(ctx, host.Remote, h.plan.Addresses(path, h.target, host.Name)[0])
	if err != nil {
		return nil, err
	}
	if fault.Hash(content) != h.plan.Sources[path].SHA256 {
		return nil, fmt.Errorf("%s is not as it was when the campaign began: %w", path, journal.ErrOverwritten)
	}
	h.originals.Store(path, content)
	return content, nil
}

// Intact fails if a file is no longer as we left it.
func (h *Hosts) Intact(ctx context.Context) error { return h.held(ctx, (*journal.Hold).Intact) }

// Restore puts every file back. The services still owe a restart.
func (h *Hosts) Restore(ctx context.Context) error {
	err := h.held(ctx, (*journal.Hold).Restore)
	if h.applied = err != nil; !h.applied {
		h.unrestored = nil
	}
	return err
}

// proveClean goes by the files themselves, because a journal that was lost has nothing to restore either.
func (h *Hosts) proveClean(ctx context.Context, host *target.Host) error {
	var failures []error
	for _, change := range h.unrestored {
		if change.Host != host.Name || change.Mutated == change.Original {
			continue
		}
		switch content, err := container.ReadFile(ctx, host.Remote, change.Path); {
		case err != nil:
			failures = append(failures, fmt.Errorf("%s may still be mutated: %w", change.Path, err))
		case fault.Hash(content) == change.Mutated:
			failures = append(failures, fmt.Errorf("%s is still mutated, and the host's journal may be lost: "+
				"if so, move .cimut-*/original from the same directory over it, and restart the services", change.Path))
		}
	}
	return errors.Join(failures...)
}
