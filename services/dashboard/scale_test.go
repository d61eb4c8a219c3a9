package dashboard_test

import (
	"cmp"
	"io"
	"os"
	"testing"
	"time"

	"cimut/pkg/bus"
	"cimut/pkg/plan"
	"cimut/pkg/testkit/bustest"
	"cimut/services/dashboard"
)

// BenchmarkTenThousandExperiments fills a store, which it leaves in BENCH_DATA_DIR if that names a new directory.
// With -benchtime 1x, each page's time is that of its first request.
func BenchmarkTenThousandExperiments(b *testing.B) {
	const faults = 10_000
	s := newStored(b, bustest.Open(b, cmp.Or(os.Getenv("BENCH_DATA_DIR"), b.TempDir()), bus.DefaultFailover), faults, func(*plan.Plan) {})
	s.services = 12
	for i := range faults {
		s.finish(i%3 == 0)
	}
	began := time.Now()
	s.serve(dashboard.Options{}).page("services")
	b.Logf("reading and judging the run at the start took %v", time.Since(began))
	for _, name := range append([]string{"experiment?fault=f9999&repeat=1"}, pages...) {
		b.Run(name, func(b *testing.B) {
			for b.Loop() {
				s.page(name)
			}
		})
	}
	b.Run("report", func(b *testing.B) {
		for b.Loop() {
			records, err := s.bus.Records(b.Context(), s.plan.Run)
			s.check(err)
			s.check(dashboard.OnBus(s.bus, s.plan, records).WriteHTML(b.Context(), io.Discard))
		}
	})
}
