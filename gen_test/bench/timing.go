//go:build bench

package bench

import (
	"slices"
	"time"
)

// medianSeconds is the time of one call, by the method that every peer repeats: queue a batch of
// calls, wait for the device, and divide the host's time. A batch is long enough to hide the wait,
// so the result is the device's time or, if that is less, the time that a call takes to queue.
func medianSeconds(call, wait func() error) (float64, error) {
	const (
		batchSeconds, patience    = 0.004, 0.3
		leastBatches, mostBatches = 3, 9
	)
	var err error
	batch := func(calls int) float64 {
		start := time.Now()
		for i := 0; i < calls && err == nil; i++ {
			err = call()
		}
		if err == nil {
			err = wait()
		}
		return time.Since(start).Seconds()
	}

	batch(1)
	calls := 1
	for batch(calls) < batchSeconds && err == nil {
		calls *= 2
	}
	var times []float64
	for spent := 0.0; len(times) < mostBatches && (len(times) < leastBatches || spent < patience); {
		seconds := batch(calls)
		spent += seconds
		times = append(times, seconds/float64(calls))
	}
	slices.Sort(times)
	return times[len(times)/2], err
}
