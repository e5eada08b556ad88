// Package hostside benchmarks what the host pays to use a GPU, each figure beside its baseline:
//
//	go test ./gen_test/hostside -run - -bench .
//
// It is a library because rt/gorgonia, which is another module, measures its launches too.
package hostside

import (
	"context"
	"testing"

	"github.com/gpugen/gpugen/internal/driver"
	"github.com/gpugen/gpugen/rt"
)

const (
	graphCalls = 100
	elements   = 64
)

// Launch measures a small one-kernel Into wrapper with the named driver, and the same launch made
// from C++ and straight through the driver.
func Launch(b *testing.B, device string) {
	ctx, s := context.Background(), openStream(b, device)
	xs, ys, out, at := zeros[float32](b, s), zeros[float32](b, s), zeros[float32](b, s), zeros[int](b, s)
	call := func(s *rt.Stream) error { return SaxpyInto(ctx, s, out, 2, xs, ys) }

	saxpy, raw := watchSaxpy(b, device), driver.Stream(s.Handle())
	contestants := []contestant{
		{"c++", peer(b, s, saxpy)},
		{"driver", queueing(s, func() error {
			return saxpy.Device.Launch(raw, saxpy.function, saxpy.blocks, saxpy.threads, 0, saxpy.words)
		})},
		{"wrapper", queueing(s, func() error { return SaxpyInto(ctx, s, out, 2, xs, ys) })},
		{"gather", queueing(s, func() error { return GatherInto(ctx, s, out, xs, at) })},
	}
	b.Run("queued", func(b *testing.B) { contest(b, contestants) })
	b.Run("graph", func(b *testing.B) {
		g, err := s.Device().Record(ctx, func(s *rt.Stream) (err error) {
			for i := 0; i < graphCalls && err == nil; i++ {
				err = call(s)
			}
			return err
		})
		must(b, err)
		timeQueued(b, s, func() error { return g.Launch(ctx, s) })
		b.ReportMetric(float64(b.Elapsed().Nanoseconds())/float64(b.N*graphCalls), "ns/op")
		must(b, g.Free())
	})
	b.Run("wrapper and sync", func(b *testing.B) {
		for b.Loop() {
			must(b, call(s))
			must(b, s.Sync(ctx))
		}
	})
	b.Run("host wrapper", func(b *testing.B) {
		ctx, data := rt.WithDevice(ctx, s.Device()), make([]float32, elements)
		for b.Loop() {
			_, err := Saxpy(ctx, 2, data, data)
			must(b, err)
		}
	})
}

// timeQueued times b.N calls and the wait for the last.
func timeQueued(b *testing.B, s *rt.Stream, queue func() error) {
	must(b, queue())
	must(b, s.Sync(context.Background()))
	b.ReportAllocs()
	b.ResetTimer()
	for range b.N {
		if err := queue(); err != nil {
			b.Fatal(err)
		}
	}
	must(b, s.Sync(context.Background()))
	b.StopTimer()
}

func openStream(t testing.TB, device string) *rt.Stream {
	d, err := rt.Open(device)
	must(t, err)
	t.Cleanup(func() { must(t, d.Close()) })
	s, err := d.NewStream()
	must(t, err)
	return s
}

func zeros[T any](t testing.TB, s *rt.Stream) *rt.Vec[T] {
	a, err := rt.Upload(s, make([]T, elements))
	must(t, err)
	return a
}

func must(t testing.TB, err error) {
	if err != nil {
		t.Helper()
		t.Fatal(err)
	}
}
