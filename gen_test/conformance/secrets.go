package conformance

import (
	"errors"

	"github.com/gpugen/gpugen/rt"
)

// secretChecks look for ways in which memory that another array held could reach the caller.
var secretChecks = []check{
	{"AllocReadsAsZeros", allocReadsAsZeros},
	{"AllocWhileRecordingReadsAsZeros", allocWhileRecordingReadsAsZeros},
	{"FaultOutlastsAShorterResult", faultOutlastsAShorterResult},
}

// leave frees memory that is not zero, where the stream's next array of that size will be.
func leave[T any](r *rig, data []T) {
	r.ok(up(r, data...).Free())
}

func allocReadsAsZeros(r *rig) {
	for _, n := range []int{1, 1000, 100_000} {
		leave(r, ramp(n, 1))
		holds(r, get(rt.Alloc[float32](r.s, n))(r), make([]float32, n)...)
		leave(r, particles(n, 1))
		holds(r, get(rt.Alloc[particle](r.s, n))(r), make([]particle, n)...)
	}
	leave(r, particles(1, 1))
	same(r, []particle{get(get(rt.AllocScalar[particle](r.s))(r).Get(r.ctx))(r)}, particle{})
}

func allocWhileRecordingReadsAsZeros(r *rig) {
	dst := up[float32](r, 7, 7, 7)
	var made *rt.Vec[float32]
	graph := get(r.device.Record(r.ctx, func(s *rt.Stream) error {
		// This leaves the graph a spare temporary of the same size.
		err := PowerInto(r.ctx, s, dst, dst, 2, 3)
		made = get(rt.Alloc[float32](s, 3))(r)
		return errors.Join(err, ScaleInto(r.ctx, s, dst, 2, made))
	}))(r)
	holds(r, made, 0, 0, 0)
	r.ok(made.Upload(r.s, []float32{1, 2, 3}))
	r.ok(graph.Launch(r.ctx, r.s))
	holds(r, dst, 2, 4, 6)
	r.ok(graph.Free())
}

// A call that faults may never write its result, so each element stays marked until something does.
func faultOutlastsAShorterResult(r *rig) {
	unwritten := get(GatherOn(r.ctx, r.s, up[float32](r, 1), up(r, 5, 5, 5, 5)))(r)
	r.fails(r.s.Sync(r.ctx), "out of range")
	view := unwritten.Slice(0, 4)
	for _, kept := range [][]float32{{}, {1, 2}, {3}} {
		r.ok(PositivesInto(r.ctx, r.s, view, up(r, append(kept, -1)...)))
		holds(r, view, kept...)
		r.ok(view.Upload(r.s, kept))
		r.fails(errorOf(unwritten.Download(r.ctx)), "out of range")
	}
	r.ok(PositivesInto(r.ctx, r.s, view, up[float32](r, 1, 2, 3, 4)))
	holds(r, unwritten, 1, 2, 3, 4)
}
