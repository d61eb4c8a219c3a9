package schedule

import (
	"fmt"
	"slices"

	"cimut/pkg/campaign"
	"cimut/pkg/evidence"
)

// restartBaseline says which of a campaign's first fault-free runs follow a restart: every third.
const restartBaseline = 3

// Situation is what an injector knows about its target that the events do not say.
type Situation struct {
	Target string
	// Guarded says that the guarded files are in place and loaded.
	Guarded bool
	// NoSwitching says that switching was tried here and cannot be trusted.
	NoSwitching bool
}

// Next returns the next experiment for a healthy target. It returns nil when there is none for now:
// the campaign is Drained, or what is left is running on other targets.
func (s *Schedule) Next(now Situation) *evidence.Experiment {
	h, settings := s.histories[now.Target], s.plan.Campaign
	switch {
	case s.Drained():
		return nil
	case h.baselines < settings.FaultFree.Runs:
		e := s.FaultFree(now.Target, evidence.Baseline)
		switch run := h.baselines + 1; {
		// Only a fault-free reboot can teach which errors every boot logs, so even the shortest series has one.
		case settings.Restart == campaign.RestartReboot && run%min(restartBaseline, settings.FaultFree.Runs) == 0:
			e.Restart = evidence.Scope{Level: evidence.LevelReboot}
		case run%restartBaseline == 0:
			e.Restart = All(s.plan, now.Target)
		}
		return e
	case s.queue == nil:
		return s.survey(now.Target)
	}
	j, found := s.nextJob(!now.NoSwitching)
	switched := s.switches(j, !now.NoSwitching)
	switch {
	case !found:
		return nil
	case h.sinceControl >= settings.FaultFree.Every:
		return s.FaultFree(now.Target, evidence.Control)
	case switched && !now.Guarded:
		e := s.FaultFree(now.Target, evidence.Arming)
		e.Restart = s.Affected(now.Target, Guards(s.plan))
		return e
	case !switched && now.Guarded:
		return s.FaultFree(now.Target, evidence.Recovery)
	case switched && h.unproven && j.fault.Operator == "hang":
		// A hang counts only after a proof of health, and a control costs less than a second attempt.
		return s.FaultFree(now.Target, evidence.Control)
	}
	e := s.experiment(now.Target, j.id, evidence.Fault)
	e.Fault, e.Repeat, e.CrossCheck, e.Reach = j.fault.ID, j.repeat, j.crossCheck, j.fault.Reach(s.findings)
	if e.Mode = evidence.ModeSwitch; !switched {
		e.Mode, e.Restart = evidence.ModeEdit, s.Affected(now.Target, j.fault.Changes)
	} else if !h.restarted && e.Attempt == 1 {
		e.StepSeconds = h.timings.deadlines(false)
	}
	if e.Reach != nil && *e.Reach == (evidence.Reach{Idle: true}) {
		e.IdleSeconds = settings.Survey.Idle.Or(0).Seconds()
	}
	return e
}

// Drained reports whether every experiment has its result.
func (s *Schedule) Drained() bool {
	return s.queue != nil && !slices.ContainsFunc(s.queue[s.head:], func(j job) bool { return !s.tally(j.id).done })
}

func (s *Schedule) survey(target string) *evidence.Experiment {
	if !s.tally(surveyID).free() {
		return nil
	}
	e := s.experiment(target, surveyID, evidence.Survey)
	e.Restart, e.IdleSeconds = All(s.plan, target), s.plan.Campaign.Survey.Idle.Or(0).Seconds()
	return e
}

// FaultFree returns a target's next experiment without a fault.
func (s *Schedule) FaultFree(target string, kind evidence.Kind) *evidence.Experiment {
	index := slices.IndexFunc(s.plan.Campaign.Targets, func(t campaign.Target) bool { return t.Name == target })
	// The id does not name the kind, so that two injectors that disagree still compete for one id.
	return s.experiment(target, fmt.Sprintf("t%d-%d", index, s.histories[target].started+1), kind)
}

func (s *Schedule) experiment(target, id string, kind evidence.Kind) *evidence.Experiment {
	h := s.histories[target]
	e := &evidence.Experiment{
		Run: s.plan.Run, Experiment: id, Attempt: s.tally(id).started + 1,
		Kind: kind, Target: target, Restart: None, GivenUp: h.givenUp, HungRequests: h.hungRequests,
	}
	// Until a run has followed a restart, the times seen are too short to derive a deadline from.
	if h.baselines >= s.plan.Campaign.FaultFree.Runs {
		e.ProofSeconds = h.timings.deadlines(true)
		e.StepSeconds = e.ProofSeconds
	}
	return e
}
