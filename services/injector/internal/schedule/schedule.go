// Package schedule decides which experiment comes next. It is a fold of a run's started and finished events,
// so every injector that reads them comes to the same state.
package schedule

import (
	"maps"
	"slices"
	"time"

	"cimut/pkg/evidence"
	"cimut/pkg/plan"
	"cimut/pkg/verdict"
)

// maxGivenUp and maxHungRequests bound the size of a started event.
const (
	maxGivenUp      = 1000
	maxHungRequests = 64
)

const surveyID = "survey"

// Schedule is the state of one run.
type Schedule struct {
	plan      *plan.Plan
	tallies   map[string]*tally
	histories map[string]*history
	findings  *evidence.Findings
	// queue is nil until the survey is settled. All before head is done.
	queue []job
	head  int
	// beyondLimit counts the faults that the campaign's limit leaves out.
	beyondLimit int
	pace        pace
}

// tally is the attempts at one experiment.
type tally struct {
	started, finished    int
	tries, interruptions int
	done                 bool
	// needsEdit says that switching did not put the fault to the test.
	needsEdit bool
}

func (t *tally) free() bool { return !t.done && t.started <= t.finished }

// history is what one target has been through.
type history struct {
	started int
	// open holds the attempts that have started and not finished.
	open         []evidence.Key
	baselines    int
	sinceControl int
	// unproven says that the last fault was switched off with no restart and no separate proof.
	unproven bool
	// restarted says that the last attempt restarted something, so some workers may still be cold.
	restarted bool
	timings   timings
	// hungRequests holds the ids of the latest requests whose steps hung.
	hungRequests []string
	// givenUp holds the latest leftovers that a recovery could not delete.
	givenUp []evidence.Resource
}

// New returns the schedule of a run in which nothing has happened.
func New(p *plan.Plan) *Schedule {
	s := &Schedule{plan: p, tallies: map[string]*tally{}, histories: map[string]*history{}}
	for _, target := range p.Campaign.Targets {
		s.histories[target.Name] = &history{timings: timings{}}
	}
	if p.Slots == 0 {
		s.fillQueue()
	}
	return s
}

func (s *Schedule) tally(experiment string) *tally {
	if s.tallies[experiment] == nil {
		s.tallies[experiment] = &tally{}
	}
	return s.tallies[experiment]
}

// Started folds in a started event.
func (s *Schedule) Started(e *evidence.Experiment) {
	h := s.histories[e.Target]
	h.started++
	t := s.tally(e.Experiment)
	if t.finished < e.Attempt {
		h.open = append(h.open, e.Key)
	}
	t.started = max(t.started, e.Attempt)
}

// Finished folds in a finished event.
func (s *Schedule) Finished(r *evidence.Record) {
	e := r.Experiment
	h, t := s.histories[e.Target], s.tally(e.Experiment)
	t.finished = e.Attempt
	h.open = slices.DeleteFunc(h.open, func(key evidence.Key) bool { return key == e.Key })
	s.pace.note(r)
	if r.Check != nil && r.Check.GivesUp {
		h.givenUp = slices.Concat(h.givenUp, evidence.Unswept(r.Check.Residue))
		h.givenUp = h.givenUp[max(0, len(h.givenUp)-maxGivenUp):]
	}
	_, passed := verdict.Passed(r)
	switch e.Kind {
	case evidence.Fault:
		s.faultFinished(r, t, h, passed)
	case evidence.Survey:
		if passed && r.Observation.Findings != nil {
			s.findings, t.done = r.Observation.Findings, true
		} else {
			s.retry(r, t)
		}
		if t.done {
			s.fillQueue()
		}
	case evidence.Baseline, evidence.Control:
		if passed {
			h.baselines++
			h.sinceControl = 0
		}
	default:
	}
	if passed && e.Kind != evidence.Fault {
		h.timings.learn(r)
	}
	h.noteHangs(r)
	h.restarted = e.Restart.Restarts() || r.Reversion == nil || r.Reversion.Restart.Restarts()
	h.unproven = e.Mode == evidence.ModeSwitch && r.Reversion != nil && r.Reversion.Proven
}

func (s *Schedule) faultFinished(r *evidence.Record, t *tally, h *history, passed bool) {
	h.sinceControl++
	_, inconclusive := verdict.Inconclusive(r, s.plan.Fault(r.Experiment.Fault))
	switched := r.Experiment.Mode == evidence.ModeSwitch
	switch {
	case switched && len(r.Troubles) == 0 && missed(r):
		// The survey saw this code run in a fresh process, and a warm one skipped it.
		t.needsEdit = true
	case inconclusive:
		s.retry(r, t)
	case switched && !passed && h.unproven && (!Healthy(r) || r.Reversion.Restart.Level != evidence.LevelNone):
		// What broke may have been left by the fault before. The next attempt follows a proof of health.
	case switched && s.cutShort(r):
		// The next attempt has the deadlines of a real edit.
	default:
		t.done = true
	}
}

// cutShort reports whether a step hung that, as a real edit, would have had more time and might have used it.
func (s *Schedule) cutShort(r *evidence.Record) bool {
	e := r.Experiment
	return r.Hung() && s.plan.Campaign.Workload.Timeout == 0 && !maps.Equal(e.StepSeconds, e.ProofSeconds) && s.plan.Fault(e.Fault).Operator != "hang"
}

func missed(r *evidence.Record) bool {
	activation := r.Observation.Activation
	return activation != nil && !activation.Ran && !r.Experiment.Reach.Never()
}

func (s *Schedule) retry(r *evidence.Record, t *tally) {
	if r.Interrupted() {
		t.interruptions++
	} else {
		t.tries++
	}
	t.done = t.tries >= s.plan.Campaign.Recovery.Attempts || t.interruptions >= evidence.MaxInterruptions
}

func (h *history) noteHangs(r *evidence.Record) {
	requests, _ := r.Hangs()
	h.hungRequests = slices.Concat(h.hungRequests, requests)
	h.hungRequests = h.hungRequests[max(0, len(h.hungRequests)-maxHungRequests):]
}

// Open returns the target's attempt that has started and not finished, if there is one.
func (s *Schedule) Open(target string) (evidence.Key, bool) {
	if open := s.histories[target].open; len(open) > 0 {
		return open[0], true
	}
	return evidence.Key{}, false
}

// Touched reports whether any attempt has started on a target.
func (s *Schedule) Touched(target string) bool { return s.histories[target].started > 0 }

// CleanUp is the longest that a target has taken from a restore to proven health.
func (s *Schedule) CleanUp() time.Duration { return s.pace.cleanUp }

// Healthy reports whether an attempt ended with the target restored and proven healthy.
func Healthy(r *evidence.Record) bool {
	return r.Reversion != nil && r.Recovery != nil && r.Check != nil && r.Check.Healthy
}
