package dashboard

import (
	"cmp"
	"context"
	"sync"
	"time"

	lru "github.com/hashicorp/golang-lru/v2"

	"cimut/pkg/bus"
	"cimut/pkg/evidence"
	"cimut/services/dashboard/internal/view"
)

// keptRuns is how many runs stay in memory.
const keptRuns = 3

// cache keeps the evidence of the runs looked at last, so that a request reads only what is new.
type cache struct {
	bus  *bus.Bus
	runs *lru.Cache[string, *followedRun]
}

type followedRun struct {
	mutex   sync.Mutex
	cursor  uint64
	records []*evidence.Record
	judged  *judgedRun
	// restUntil keeps a large live run from being judged without a break, which would slow the campaign itself.
	restUntil time.Time
}

// judgedRun is results, with their pages made on first use.
type judgedRun struct {
	*Results
	pages map[string]func() (document, error)
}

func newCache(b *bus.Bus) *cache {
	runs, _ := lru.New[string, *followedRun](keptRuns) // the size is valid
	return &cache{bus: b, runs: runs}
}

func (c *cache) follow(id string) *followedRun {
	fresh := &followedRun{}
	c.runs.ContainsOrAdd(id, fresh)
	run, _ := c.runs.Get(id)
	return cmp.Or(run, fresh)
}

// latest returns a run's report as of now, or of a few seconds ago for a large one.
func (c *cache) latest(ctx context.Context, id string) (*judgedRun, error) {
	if _, err := c.bus.Run(ctx, id); err != nil {
		return nil, err
	}
	run := c.follow(id)
	run.mutex.Lock()
	defer run.mutex.Unlock()
	if time.Now().Before(run.restUntil) {
		return run.judged, nil
	}
	p, err := c.bus.Plan(ctx, id)
	if err != nil {
		return nil, err
	}
	records, cursor, err := c.bus.RecordsAfter(ctx, id, run.cursor)
	if err != nil {
		return nil, err
	}
	if run.judged == nil || len(records) > 0 {
		began := time.Now()
		run.records, run.cursor = append(run.records, records...), cursor
		run.judged = withPages(OnBus(c.bus, p, run.records))
		run.restUntil = time.Now().Add(10 * time.Since(began))
	}
	return run.judged, nil
}

func withPages(r *Results) *judgedRun {
	judged := &judgedRun{Results: r, pages: map[string]func() (document, error){}}
	for name, page := range view.Pages {
		judged.pages[name] = sync.OnceValues(func() (document, error) { return encode(page(r.Report)) })
	}
	return judged
}
