//go:build bench

package bench

import (
	"flag"
	"fmt"
	"math"
	"testing"

	"github.com/gpugen/gpugen/rt"
)

var largest = flag.Int("size", 0, "benchmark at up to 2^size elements (default: 28 on a GPU, else 12)")

func openStream(tb testing.TB) (*rt.Device, *rt.Stream) {
	device, err := rt.Default()
	if err != nil {
		tb.Fatal(err)
	}
	s, err := device.NewStream()
	if err != nil {
		tb.Fatal(err)
	}
	tb.Cleanup(func() {
		if err := s.Close(); err != nil {
			tb.Error(err)
		}
	})
	return device, s
}

// checkJob runs a job under a timer and checks its answer.
func checkJob(tb testing.TB, s *rt.Stream, job Job, dims []int, timer func(call func() error) error) Result {
	result, err := job.measure(tb.Context(), s, dims, func(call func() error) (float64, error) { return 0, timer(call) })
	if err != nil {
		tb.Fatal(err)
	}
	if err := job.Check(result.Answer, job.Want(dims)); err != nil {
		tb.Fatal(err)
	}
	return result
}

func BenchmarkJobs(b *testing.B) {
	device, s := openStream(b)
	limit := *largest
	if limit == 0 {
		limit = MinSize
		if device.IsGPU() {
			limit = MaxSize
		}
	}
	for _, job := range Jobs() {
		for _, size := range Sizes {
			if dims := job.Dims(1 << size); job.Ours() && dims != nil && size <= limit {
				b.Run(fmt.Sprintf("job=%s/size=%d", job.Name, size), func(b *testing.B) { benchmark(b, s, job, dims) })
			}
		}
	}
}

// benchmark counts to b.N, since b.Loop would stop the timer before the queued work is done.
func benchmark(b *testing.B, s *rt.Stream, job Job, dims []int) {
	result := checkJob(b, s, job, dims, func(call func() error) error {
		batch := func(calls int) error {
			for range calls {
				if err := call(); err != nil {
					return err
				}
			}
			return s.Sync(b.Context())
		}
		if err := batch(1); err != nil {
			return err
		}
		b.ResetTimer()
		defer b.StopTimer()
		return batch(b.N)
	})
	b.SetBytes(int64(result.Bytes))
}

func TestJobsAgreeWithPlainLoops(t *testing.T) {
	_, s := openStream(t)
	for _, job := range Jobs() {
		if dims := job.Dims(1 << testSize); job.Ours() && dims != nil {
			t.Run(job.Name, func(t *testing.T) {
				checkJob(t, s, job, dims, func(call func() error) error { return call() })
			})
		}
	}
}

func TestCheckRejectsWrongAnswers(t *testing.T) {
	want := Answer{{3, []float64{1, 2, 3}}}
	if err := rounding.check(Answer{{3, []float64{1, 2.0001, 3}}}, want); err != nil {
		t.Errorf("a rounded answer: %v", err)
	}
	for name, got := range map[string]Answer{
		"value":   {{3, []float64{1, 2.01, 3}}},
		"NaN":     {{3, []float64{1, math.NaN(), 3}}},
		"length":  {{4, []float64{1, 2, 3}}},
		"samples": {{3, []float64{1, 2}}},
		"planes":  {},
	} {
		if rounding.check(got, want) == nil {
			t.Errorf("wrong %s passed", name)
		}
	}
}
