package injector

import (
	"cimut/pkg/evidence"
	"cimut/pkg/plan"
	"cimut/services/injector/internal/schedule"
)

// Forecast is what a run would do, and Way how one of its faults would go in.
type (
	Forecast = schedule.Forecast
	Way      = schedule.Way
)

// Foresee works out a run of p without making it. It learns from an earlier run, which may be nil.
func Foresee(p, earlier *plan.Plan, records []*evidence.Record) Forecast {
	return schedule.Foresee(p, earlier, records)
}
