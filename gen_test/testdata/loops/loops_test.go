package loops

import (
	"context"
	"errors"
	"fmt"
	"math/rand/v2"
	"reflect"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/gpugen/gpugen/rt"
	"github.com/gpugen/gpugen/rt/arr"
)

// A way is the sizes that force one way of running a loop.
type way struct {
	name                                               string
	ahead, graphSteps, residentElements, residentSteps int
}

var (
	host     = way{"host", 0, 0, 0, 1}
	queued   = way{"queued", 1 << 14, 0, 0, 1}
	graph    = way{"graph", 1 << 16, 1, 0, 1}
	resident = way{"resident", 1 << 11, 0, 1 << 16, 1}
)

func (w way) force(ctx context.Context) context.Context {
	for name, value := range map[string]int{"ahead": w.ahead, "graph_steps": w.graphSteps, "resident_elements": w.residentElements, "resident_steps": w.residentSteps} {
		ctx = rt.WithSize(ctx, "loops.*.loop."+name, value)
	}
	return ctx
}

func inEachWay(t *testing.T, test func(t *testing.T, ctx context.Context)) {
	t.Run("default", func(t *testing.T) { test(t, t.Context()) })
	if deviceIs(t, "cpu", "reference") {
		return
	}
	for _, w := range []way{host, queued, graph, resident} {
		t.Run(w.name, func(t *testing.T) { test(t, w.force(t.Context())) })
	}
}

func deviceIs(t *testing.T, kinds ...string) bool {
	kind, _, _ := strings.Cut(must(rt.Default())(t).Name(), ":")
	return slices.Contains(kinds, kind)
}

func must[T any](value T, err error) func(*testing.T) T {
	return func(t *testing.T) T {
		t.Helper()
		if err != nil {
			t.Fatal(err)
		}
		return value
	}
}

// An outcome is what a kernel with two results gives. Of a fault, it holds the line.
type outcome[A any] struct {
	array A
	count int
	fault string
}

func outcomeOf[A any](array A, count int, err error) outcome[A] {
	if fault, ok := errors.AsType[*rt.KernelError](err); ok {
		return outcome[A]{fault: fault.Pos}
	} else if err != nil {
		return outcome[A]{fault: "no fault, but " + err.Error()}
	}
	return outcome[A]{array: array, count: count}
}

func same[T any](t *testing.T, what string, got, want T) {
	t.Helper()
	if !reflect.DeepEqual(got, want) {
		t.Errorf("%s: got %.300s, want %.300s", what, fmt.Sprint(got), fmt.Sprint(want))
	}
}

var plainGo = sync.OnceValue(func() context.Context {
	d, err := rt.Open("reference")
	if err != nil {
		panic(err)
	}
	return rt.WithDevice(context.Background(), d)
})

// lengths has one for a single block, and others for many.
func lengths(t *testing.T) []int {
	if testing.Short() || deviceIs(t, "emulator", "reference") {
		return []int{9, 2500}
	}
	return []int{9, 2500, 100_003, 1 << 20}
}

func sequence[T any](n int, at func(i int) T) []T {
	xs := make([]T, n)
	for i := range xs {
		xs[i] = at(i)
	}
	return xs
}

func noise(rows, cols int) arr.Dense[arr.Ix2, float32] {
	r := rand.New(rand.NewPCG(1, 2))
	return arr.Dense[arr.Ix2, float32]{Shape: arr.Ix2{rows, cols}, Data: sequence(rows*cols, func(int) float32 { return r.Float32() })}
}

func TestFloatsHaveTheSameBitsInEachWay(t *testing.T) {
	type problem struct {
		rows, cols int
		tolerance  float32
		most       int
	}
	problems := []problem{{4, 5, 3e-2, 200}, {20, 130, 0, 10}}
	if !testing.Short() && !deviceIs(t, "emulator", "reference") {
		problems = append(problems, problem{512, 512, 0, 100}, problem{301, 1001, 0.145, 300})
	}
	for _, p := range problems {
		b := noise(p.rows, p.cols)
		for name, solve := range map[string]func(context.Context, arr.Dense[arr.Ix2, float32], float32, int) (arr.Dense[arr.Ix2, float32], int, error){"conjugate": Conjugate, "relax": Relax} {
			split := func(ctx context.Context) context.Context { return rt.WithSize(ctx, "loops.conjugate.*.one_block", 0) }
			want := outcomeOf(solve(split(host.force(t.Context())), b, p.tolerance, p.most))
			if want.fault != "" || want.count < 6 {
				t.Fatalf("%s %v: %d steps, fault %q", name, p, want.count, want.fault)
			}
			if p.rows < 10 {
				same(t, name+"'s steps", want.count, outcomeOf(solve(plainGo(), b, p.tolerance, p.most)).count)
			}
			inEachWay(t, func(t *testing.T, ctx context.Context) {
				same(t, fmt.Sprint(name, p), outcomeOf(solve(split(ctx), b, p.tolerance, p.most)), want)
			})
		}
	}
}

func TestCountedLoop(t *testing.T) {
	for _, n := range append(lengths(t), 9000) {
		xs := sequence(n, func(i int) int32 { return int32(i * i) })
		want := must(Mix(plainGo(), xs, 20))(t)
		inEachWay(t, func(t *testing.T, ctx context.Context) {
			same(t, fmt.Sprint(n, " elements"), must(Mix(ctx, xs, 20))(t), want)
		})
	}
}

func TestWrongGuessesLeaveNoTrace(t *testing.T) {
	run := func(order int32, n int) []int32 { return slices.Repeat([]int32{order}, n) }
	r := rand.New(rand.NewPCG(3, 4))
	for i, c := range []struct {
		script       []int32
		rounds, trap int
		faults       bool
	}{
		{slices.Concat(run(1, 12), run(0, 9), run(2, 8), run(1, 7), run(3, 1)), 1, -1, false},
		{slices.Concat(run(0, 8), run(3, 1), run(1, 9), run(4, 1)), 5, -1, false},
		{append(sequence(30, func(int) int32 { return r.Int32N(3) }), 4), 1, -1, false},
		// The host, running ahead, meets a division by zero that the loop never reaches.
		{append(run(1, 9), 3), 1, 11, false},
		{run(1, 20), 1, 11, true},
		{run(2, 13), 1, -1, true},
		// The device's fault comes first.
		{run(0, 10), 1, 11, true},
	} {
		for _, n := range lengths(t)[i%2:][:1] {
			xs := sequence(n, func(i int) int32 { return int32(i) })
			want := outcomeOf(Follow(plainGo(), xs, c.script, c.rounds, c.trap))
			same(t, "plain Go faults", want.fault != "", c.faults)
			inEachWay(t, func(t *testing.T, ctx context.Context) {
				same(t, fmt.Sprint("script ", i), outcomeOf(Follow(ctx, xs, c.script, c.rounds, c.trap)), want)
			})
		}
	}
}

// countdown links each number to the one before it.
func countdown(n int) []int32 { return sequence(n, func(i int) int32 { return int32(max(i-1, 0)) }) }

func TestRepeatsEndAndFaultAtTheRightStep(t *testing.T) {
	for _, steps := range []int{0, 1, 3, 70, 71, 73} {
		for _, broken := range []bool{false, true} {
			pointers, links := []int32{0, int32(steps), int32(steps / 2)}, countdown(80)
			if broken {
				links[2] = 999
			}
			want := outcomeOf(Chase(plainGo(), pointers, links))
			same(t, "plain Go faults", want.fault != "", broken && steps > 1)
			inEachWay(t, func(t *testing.T, ctx context.Context) {
				same(t, fmt.Sprint(steps, " steps"), outcomeOf(Chase(ctx, pointers, links)), want)
			})
		}
	}
}

func TestOneBlockOfManyFaults(t *testing.T) {
	const n, steps = 17_000, 9
	for _, broken := range []bool{true, false} {
		pointers, links := slices.Repeat([]int32{2}, n), countdown(steps+1)
		if pointers[n-700] = steps; broken {
			links[4] = 999
		}
		want := outcomeOf(Chase(plainGo(), pointers, links))
		same(t, "plain Go faults", want.fault != "", broken)
		ctx := rt.WithSize(resident.force(t.Context()), "loops.chase.*.one_block", 0)
		same(t, "outcome", outcomeOf(Chase(ctx, pointers, links)), want)
	}
}

func TestShrinkingLengths(t *testing.T) {
	inEachWay(t, func(t *testing.T, ctx context.Context) {
		same(t, "primes below 100", must(Sieve(ctx, sequence(98, func(i int) int32 { return int32(i + 2) })))(t), 25)
	})
}

func TestEachWayIsTaken(t *testing.T) {
	if deviceIs(t, "cpu", "reference") {
		t.Skip("only a GPU has launches")
	}
	const steps = 150
	for _, c := range []struct {
		ctx                     context.Context
		waits, resident, graphs bool
	}{
		{t.Context(), false, true, false},
		{host.force(t.Context()), true, false, false},
		{queued.force(t.Context()), false, false, false},
		{graph.force(t.Context()), false, false, true},
		{resident.force(t.Context()), false, true, false},
	} {
		var copies, residents, graphs int
		stop := rt.Trace(func(e rt.Event) {
			switch {
			case e.Kind == rt.CopyOut:
				copies++
			case e.Kind == rt.Replay:
				graphs++
			case e.Version == "resident":
				residents++
			}
		})
		got := outcomeOf(Chase(c.ctx, []int32{steps}, countdown(steps+1)))
		stop()
		if got.count != steps || copies > steps/5 != c.waits || residents > 0 != c.resident || graphs > 0 != c.graphs {
			t.Errorf("%v: %d copies out, %d resident kernels and %d graphs; want %+v", got, copies, residents, graphs, c)
		}
	}
}

func TestLoopOfASplitKernel(t *testing.T) {
	xs := sequence(100, func(i int) int32 { return int32(i * i % 7) })
	want := must(Spread(plainGo(), xs, 20))(t)
	same(t, "counts", must(Spread(rt.WithSize(t.Context(), "loops.spread.split.block_bytes", 128), xs, 20))(t), want)
}

// A display's watchdog ends a kernel that keeps the GPU for seconds.
func TestALongLoopTakesManyResidentKernels(t *testing.T) {
	if deviceIs(t, "cpu", "reference") {
		t.Skip("only a GPU has launches")
	}
	const mostSteps = 256
	n, steps := 4096*100, 100*mostSteps
	if testing.Short() || deviceIs(t, "emulator") {
		n, steps = 7, mostSteps+20
	}
	var times []time.Duration
	stop := rt.Trace(func(e rt.Event) {
		if e.Version == "resident" {
			times = append(times, e.GPU)
		}
	})
	must(Triple(rt.WithSize(t.Context(), "loops.triple.loop.resident_elements", 1<<16), make([]int32, n), steps))(t)
	stop()
	if len(times)*mostSteps < steps {
		t.Fatalf("%d steps took %d resident kernels", steps, len(times))
	}
	t.Logf("the longest of %d took %v", len(times), slices.Max(times))
}

func TestCancellingEndsAnEndlessLoop(t *testing.T) {
	if deviceIs(t, "reference") {
		t.Skip("plain Go cannot be cancelled")
	}
	inEachWay(t, func(t *testing.T, ctx context.Context) {
		ring := []int32{0, 2, 1}
		same(t, "before", outcomeOf(Chase(ctx, []int32{20}, countdown(21))).count, 20)
		limited, cancel := context.WithTimeout(ctx, 30*time.Millisecond)
		defer cancel()
		if _, _, err := Chase(limited, []int32{1}, ring); !errors.Is(err, context.DeadlineExceeded) {
			t.Fatalf("got %v, want the deadline", err)
		}
		deadline, _ := limited.Deadline()
		t.Logf("it ended %v after the deadline", time.Since(deadline))
		same(t, "after", outcomeOf(Chase(ctx, []int32{20}, countdown(21))).count, 20)
	})
}

func TestLoopsOfManyGoroutines(t *testing.T) {
	goroutines, n, rounds := 32, 200_000, 8
	if testing.Short() || !deviceIs(t, "cuda", "gorgonia") {
		goroutines, n, rounds = 4, 10, 1
	}
	var all sync.WaitGroup
	for g := range goroutines {
		all.Go(func() {
			for round := range rounds {
				steps, ctx := 40+g+round, []way{resident, graph, resident, queued}[g%4].force(t.Context())
				same(t, "steps", outcomeOf(Chase(ctx, slices.Repeat([]int32{int32(steps)}, n), countdown(100))).count, steps)
			}
		})
	}
	all.Wait()
}

func TestCountedLoopInAGraph(t *testing.T) {
	s := must(must(rt.Default())(t).NewStream())(t)
	defer s.Close()
	xs := sequence(50, func(i int) int32 { return int32(i) })
	from, to := must(rt.Upload(s, xs))(t), must(rt.Upload(s, xs))(t)
	g := must(s.Device().Record(t.Context(), func(s *rt.Stream) error { return MixInto(t.Context(), s, to, from, 20) }))(t)
	defer g.Free()
	if err := g.Launch(t.Context(), s); err != nil {
		t.Fatal(err)
	}
	same(t, "replay", must(to.Download(t.Context()))(t), must(Mix(plainGo(), xs, 20))(t))
}
