package cancel

import (
	"context"
	"errors"
	"math"
	"reflect"
	"slices"
	"testing"
	"time"

	"github.com/gpugen/gpugen/rt"
	"github.com/gpugen/gpugen/rt/arr"
)

const forever = 1 << 62

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func defaultDevice(t *testing.T) *rt.Device {
	device, err := rt.Default()
	must(t, err)
	return device
}

// numbers are positive, except that every other stretch of 64 is 0 if endless is set.
func numbers(n int, endless bool) []int {
	xs := make([]int, n)
	for i := range xs {
		if !endless || i/64%2 == 0 {
			xs[i] = 1 + i*i%97
		}
	}
	return xs
}

func pick(endless bool, brief int) int {
	if endless {
		return forever
	}
	return brief
}

// ends checks that a cancelled call stops, and that the same kernel gives what plain Go does before and after.
func ends[T any](t *testing.T, name string, call func(ctx context.Context, endless bool) (T, error)) {
	t.Run(name, func(t *testing.T) {
		reference, err := rt.Open("reference")
		must(t, err)
		want, err := call(rt.WithDevice(t.Context(), reference), false)
		must(t, err)
		agrees := func() {
			if got, err := call(t.Context(), false); err != nil || !reflect.DeepEqual(got, want) {
				t.Fatalf("got %v and error %v, want %v", got, err, want)
			}
		}
		agrees()
		ctx, cancel := context.WithTimeout(t.Context(), 50*time.Millisecond)
		defer cancel()
		if _, err := call(ctx, true); !errors.Is(err, context.DeadlineExceeded) {
			t.Fatalf("got error %v, want the context's", err)
		}
		// Trim waits for all that is queued. The limit is only there to turn a hang into a failure.
		ctx, cancel = context.WithTimeout(t.Context(), time.Minute)
		defer cancel()
		must(t, defaultDevice(t).Trim(ctx))
		agrees()
	})
}

func TestBetweenOperations(t *testing.T) {
	ends(t, "rounds", func(ctx context.Context, endless bool) ([]int, error) {
		return Rounds(ctx, numbers(100, false), pick(endless, 3))
	})
}

func TestInsideElements(t *testing.T) {
	if defaultDevice(t).Name() == "reference" {
		t.Skip("nothing can stop a loop of plain Go")
	}
	for name, wrapper := range map[string]func(context.Context, []int) ([]int, error){
		"collatz": Collatz, "scalar": Scalar, "sorted": Sorted, "filtered": Filtered, "binned": Binned, "warps": Warps, "blocks": Blocks,
	} {
		ends(t, name, func(ctx context.Context, endless bool) ([]int, error) { return wrapper(ctx, numbers(256, endless)) })
	}
	ends(t, "scanned", func(ctx context.Context, endless bool) ([]int, error) {
		sums, most, err := Scanned(ctx, numbers(256, endless))
		return append(sums, most), err
	})
	for long, name := range []string{"up", "down", "while", "strided"} {
		ends(t, name, func(ctx context.Context, endless bool) ([]int, error) {
			counts := []int{8192, 30_001, 8191, 20_000} // several strips, and the very end of one
			counts[long] = pick(endless, counts[long])
			return Counters(ctx, numbers(3, false), counts[0], counts[1], counts[2], counts[3])
		})
	}
	ends(t, "nested", func(ctx context.Context, endless bool) ([]int, error) {
		return Nested(ctx, numbers(3, false), min(pick(endless, 5), 100))
	})
	for name, length := range map[string]int{"short rows": 8, "long rows": 64} {
		ends(t, name, func(ctx context.Context, endless bool) ([]int, error) {
			return Rows(ctx, arr.Dense[arr.Ix2, int]{Shape: arr.Ix2{256 / length, length}, Data: numbers(256, endless)})
		})
	}
}

func TestInsideOperations(t *testing.T) {
	if defaultDevice(t).Name() == "reference" {
		t.Skip("plain Go looks only between operations")
	}
	most := 1 << 38 // the emulator must at least start every block
	if defaultDevice(t).Context() != 0 && !testing.Short() {
		most = 1 << 50
	}
	samples := func(endless bool) int { return min(pick(endless, 10_000), most) }
	ends(t, "fold", func(ctx context.Context, endless bool) (int, error) { return Sampled(ctx, samples(endless)) })
	ends(t, "rows", func(ctx context.Context, endless bool) ([]int, error) {
		return SampledColumns(ctx, numbers(3, false), samples(endless))
	})
	ends(t, "histogram", func(ctx context.Context, endless bool) ([]int, error) { return SampledBins(ctx, samples(endless)) })
}

// On a GPU, more blocks than fit at once are stuck, so the device has no room to run anything that would tell them.
func TestFullDevice(t *testing.T) {
	if defaultDevice(t).Context() == 0 || testing.Short() {
		t.Skip("it needs a real GPU")
	}
	ends(t, "collatz", func(ctx context.Context, endless bool) ([]int, error) { return Collatz(ctx, numbers(1<<22, endless)) })
}

func TestStripsOfPacks(t *testing.T) {
	xs := []int32{1, 2, 3}
	for _, n := range []int{0, 3, 4095, 4096, 4097, 3*4096 + 5} {
		weights := make([]int32, n)
		for i := range weights {
			weights[i] = int32(i * i)
		}
		got, err := Weighted(t.Context(), xs, weights)
		if want := weighted(arr.FromSlice(xs), arr.FromSlice(weights)).Dense().Data; err != nil || !slices.Equal(got, want) {
			t.Errorf("%d weights: got %v and error %v, want %v", n, got, err, want)
		}
	}
}

func TestStripsAtTheEndsOfEachType(t *testing.T) {
	const n = 10_000
	var starts []int64
	for _, end := range []int64{-1, math.MaxInt32, math.MaxUint32, math.MaxInt64} {
		starts = append(starts, end-n, end-n/2, end+1)
	}
	got, err := Widths(t.Context(), starts, n)
	if want := widths(arr.FromSlice(starts), n).Dense().Data; err != nil || !slices.Equal(got, want) {
		t.Errorf("got %v and error %v, want %v", got, err, want)
	}
}

func TestQueuedWorkGoesOn(t *testing.T) {
	s, err := defaultDevice(t).NewStream()
	must(t, err)
	defer s.Close()
	xs, err := rt.Upload(s, []int{1, 2})
	must(t, err)
	const n = 1 << 20
	ctx, cancel := context.WithCancel(t.Context())
	result, err := CountersOn(ctx, s, xs, n, 0, 0, 0)
	cancel()
	must(t, err)
	got, err := result.Download(t.Context())
	if want := counters(arr.FromSlice([]int{1, 2}), n, 0, 0, 0).Dense().Data; err != nil || !slices.Equal(got, want) {
		t.Errorf("got %v and error %v, want %v", got, err, want)
	}
}

func TestOtherCallsGoOn(t *testing.T) {
	xs := numbers(100, false)
	want := rounds(arr.FromSlice(xs), 3).Dense().Data
	ctx, cancel := context.WithTimeout(t.Context(), 50*time.Millisecond)
	defer cancel()
	cancelled := make(chan error, 1)
	go func() {
		_, err := Rounds(ctx, xs, forever)
		cancelled <- err
	}()
	for len(cancelled) == 0 {
		if got, err := Rounds(t.Context(), xs, 3); err != nil || !slices.Equal(got, want) {
			t.Fatalf("got %v and error %v, want %v", got, err, want)
		}
	}
	if err := <-cancelled; !errors.Is(err, context.DeadlineExceeded) {
		t.Errorf("got error %v, want the context's", err)
	}
}
