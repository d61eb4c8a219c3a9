package dashboard

import (
	"context"
	"fmt"
	"io"
	"runtime"
	"slices"

	"golang.org/x/sync/errgroup"

	"cimut/pkg/bus"
	"cimut/pkg/report"
	"cimut/services/dashboard/internal/view"
	"cimut/services/dashboard/internal/web"
)

// maxTimelines is how many experiments an HTML report holds with their timeline.
const maxTimelines = 300

// WriteHTML writes the dashboard's views of one run as a single file that needs no server.
func (r *Results) WriteHTML(ctx context.Context, w io.Writer) error {
	run := bus.Status{
		Run:  bus.Run{ID: r.Run, Name: r.Campaign, Created: r.Provenance.Created},
		Done: r.Summary.Experiments, Total: r.Summary.Planned,
	}
	documents := map[string]func() (any, error){
		"runs":     func() (any, error) { return []bus.Status{run}, nil },
		"services": func() (any, error) { return r.services(ctx) },
	}
	for name, page := range view.Pages {
		documents[name] = func() (any, error) { return page(r.Report), nil }
	}
	r.addExperiments(ctx, documents)

	var packed web.Documents
	var workers errgroup.Group
	workers.SetLimit(runtime.GOMAXPROCS(0))
	for name, build := range documents {
		workers.Go(func() error {
			document, err := build()
			if err != nil {
				return err
			}
			return packed.Add(name, document)
		})
	}
	if err := workers.Wait(); err != nil {
		return err
	}
	return web.WriteReport(w, r.Campaign, &packed)
}

// addExperiments adds them in the list's order and in batches, so that the page unpacks only the batch it shows.
func (r *Results) addExperiments(ctx context.Context, documents map[string]func() (any, error)) {
	telling := view.MostTelling(r.Report)
	inFull := map[*report.Entry]bool{}
	for _, e := range telling[:min(len(telling), maxTimelines)] {
		inFull[e] = true
	}
	var all []*view.Experiment
	for i := range r.Faults {
		for range r.Faults[i].Entries {
			all = append(all, view.NewExperiment(&r.Faults[i], &r.Experiments[len(all)]))
		}
	}
	for number, batch := range slices.Collect(slices.Chunk(all, web.BatchSize)) {
		documents[fmt.Sprint("batch-", number)] = func() (any, error) {
			for _, x := range batch {
				if inFull[x.Entry] {
					if err := r.complete(ctx, x); err != nil {
						return nil, err
					}
				}
			}
			return batch, nil
		}
	}
}
