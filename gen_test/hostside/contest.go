package hostside

import (
	"context"
	"math/rand/v2"
	"testing"
	"time"

	"github.com/gpugen/gpugen/rt"
)

const (
	turnLaunches = 4000 // enough that the wait for the last hardly counts
	warmLaunches = 500  // untimed, while kernels load and caches fill
)

// A timer makes that many launches, waits for the last, and returns how long that took.
type timer func(launches int) (time.Duration, error)

// A contestant is one way to make a launch.
type contestant struct {
	name string
	time timer
}

// queueing returns the timer of a function that queues one launch on s.
func queueing(s *rt.Stream, queue func() error) timer {
	return func(launches int) (time.Duration, error) {
		start := time.Now()
		for range launches {
			if err := queue(); err != nil {
				return 0, err
			}
		}
		err := s.Sync(context.Background())
		return time.Since(start), err
	}
}

// contest reports each contestant's mean time for a launch, and its ratio to the first's. A host's
// speed drifts by more than they differ, so they take short turns, in a new order each round.
func contest(b *testing.B, contestants []contestant) {
	totals := make([]time.Duration, len(contestants))
	for b.Loop() {
		for _, i := range rand.Perm(len(contestants)) {
			_, err := contestants[i].time(warmLaunches)
			must(b, err)
			took, err := contestants[i].time(turnLaunches)
			must(b, err)
			totals[i] += took
		}
	}
	b.ReportMetric(0, "ns/op")
	for i, c := range contestants {
		b.ReportMetric(float64(totals[i])/float64(b.N*turnLaunches), c.name+"-ns")
		if i > 0 {
			b.ReportMetric(float64(totals[i])/float64(totals[0]), c.name+"/"+contestants[0].name)
		}
	}
}
