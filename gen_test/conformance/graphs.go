package conformance

import (
	"github.com/gpugen/gpugen/rt"
	"github.com/gpugen/gpugen/rt/arr"
)

var graphChecks = []check{
	{"GraphReplays", graphReplays},
	{"GraphUpdates", graphUpdates},
	{"GraphUpdatesThatFail", graphUpdatesThatFail},
	{"GraphFaults", graphFaults},
	{"GraphCopiesStructs", graphCopiesStructs},
	{"RecordingToleratesOtherWork", recordingToleratesOtherWork},
	{"GraphRefusals", graphRefusals},
}

func graphReplays(r *rig) {
	xs, ys, at := up[float32](r, 1, 2), up[float32](r, 0, 0), up(r, 1, 0)
	m, echo := get(rt.Reshape(ys, arr.Ix2{1, 2}))(r), get(rt.Alloc[float32](r.s, arr.Ix2{1, 2}))(r)
	total := get(rt.AllocScalar[summary](r.s))(r)
	g := get(r.device.Record(r.ctx, func(s *rt.Stream) error {
		r.ok(ys.CopyFrom(r.ctx, s, xs))
		r.ok(GatherInto(r.ctx, s, ys, ys, at)) // through a temporary
		r.ok(PowerInto(r.ctx, s, ys, ys, 2, 2))
		return SummarizeInto(r.ctx, s, total, echo, m)
	}))(r)
	holds(r, ys, 0, 0)
	for turn := range 3 {
		x := float32(turn)
		r.delay(r.s)
		r.ok(xs.Upload(r.s, []float32{x, 10}))
		r.ok(g.Launch(r.ctx, r.newStream()))
		holds(r, ys, 40, 4*x)
		holds(r, total.Vec(), summary{true, float64(40 + 4*x)})
	}
	r.ok(xs.Upload(r.s, []float32{5, 6}))
	r.ok(g.Launch(r.ctx, r.s))
	r.ok(xs.Free())
	r.is(g.Launch(r.ctx, r.s), rt.ErrFreed)
	r.ok(g.Free())
	r.ok(g.Free())
	holds(r, ys, 24, 20)
	r.is(g.Launch(r.ctx, r.s), rt.ErrFreed)
}

// Nothing waits between the replays, so an update must leave the queued ones and their temporaries alone.
func graphUpdates(r *rig) {
	xs, at := up[float32](r, 1, 2), up(r, 1, 0)
	g := get(r.device.Record(r.ctx, func(*rt.Stream) error { return nil }))(r)
	steps := []struct {
		a     float32
		turns int
		want  float32
	}{{2, 2, 4}, {3, 2, 9}, {5, 2, 25}, {2, 3, 8}, {7, 0, 1}, {3, 3, 27}}
	var results []*rt.Vec[float32]
	for _, step := range steps {
		ys := up[float32](r, 0, 0)
		r.ok(g.Update(r.ctx, func(s *rt.Stream) error {
			r.ok(PowerInto(r.ctx, s, ys, xs, step.a, step.turns))
			return GatherInto(r.ctx, s, ys, ys, at) // through a temporary
		}))
		s := r.newStream()
		r.delay(s)
		r.ok(g.Launch(r.ctx, s))
		results = append(results, ys)
	}
	for i, step := range steps {
		holds(r, results[i], 2*step.want, step.want)
	}
	r.ok(g.Free())
	r.is(g.Update(r.ctx, func(*rt.Stream) error { return nil }), rt.ErrFreed)
}

func graphUpdatesThatFail(r *rig) {
	xs := up[float32](r, 1, 2)
	var made *rt.Vec[float32]
	g := get(r.device.Record(r.ctx, func(s *rt.Stream) error {
		made = get(rt.Alloc[float32](s, 2))(r)
		return ScaleInto(r.ctx, s, made, 2, xs)
	}))(r)
	r.fails(g.Update(r.ctx, func(s *rt.Stream) error { return PositivesInto(r.ctx, s, xs, xs) }), "cannot be recorded")
	r.fails(g.Launch(r.ctx, r.s), "last update failed")
	r.is(errorOf(made.Download(r.ctx)), rt.ErrFreed)
	r.fails(g.Update(r.ctx, func(s *rt.Stream) error { return g.Launch(r.ctx, s) }), "recorded in a graph")
	r.fails(g.Update(r.ctx, nil), "nil")
	r.ok(g.Update(r.ctx, func(s *rt.Stream) error { return ScaleInto(r.ctx, s, xs, 3, xs) }))
	r.ok(g.Launch(r.ctx, r.s))
	holds(r, xs, 3, 6)
}

func graphFaults(r *rig) {
	xs, ys, zs, at := up[float32](r, 1, 2), up[float32](r, 0), up[float32](r, 0), up(r, 7)
	g := get(r.device.Record(r.ctx, func(s *rt.Stream) error {
		r.ok(GatherInto(r.ctx, s, ys, xs, at))
		return ScaleInto(r.ctx, s, zs, 3, ys)
	}))(r)
	r.ok(g.Launch(r.ctx, r.s))
	r.faults(errorOf(zs.Download(r.ctx)), badIndex)
	r.ok(g.Launch(r.ctx, r.s))
	r.ok(at.Upload(r.s, []int{1}))
	r.ok(g.Launch(r.ctx, r.s))
	holds(r, zs, 6)
	r.faults(r.s.Sync(r.ctx), badIndex)
}

func graphCopiesStructs(r *rig) {
	a, b := up(r, particles(37, 1)...), up(r, particles(50, 2)...)
	g := get(r.device.Record(r.ctx, func(s *rt.Stream) error { return a.CopyFrom(r.ctx, s, b.Slice(3, 40)) }))(r)
	r.ok(g.Launch(r.ctx, r.s))
	holds(r, a, particles(50, 2)[3:40]...)
}

// Some calls of CUDA's wait for the whole device, and so spoil any recording in progress.
func recordingToleratesOtherWork(r *rig) {
	xs := up[float32](r, 1, 2)
	g := get(r.device.Record(r.ctx, func(s *rt.Stream) error {
		r.ok(ScaleInto(r.ctx, s, xs, 2, xs))
		other := newRig(r.T, r.device.Name())
		same(r, get(Gather(other.ctx, []float32{4}, []int{0}))(r), 4)
		roundTrip(other, particles(45000, 1), particles(45000, 2))
		r.ok(get(rt.AllocPinned[int](other.device, 1<<20))(r).Free())
		r.ok(other.device.Trim(r.ctx))
		r.ok(other.device.Close())
		return ScaleInto(r.ctx, s, xs, 3, xs)
	}))(r)
	r.ok(g.Launch(r.ctx, r.s))
	holds(r, xs, 6, 12)
}

func graphRefusals(r *rig) {
	xs := up[float32](r, 1, 2)
	record := func(f func(*rt.Stream) error) error { return errorOf(r.device.Record(r.ctx, f)) }
	r.fails(record(func(s *rt.Stream) error { return PositivesInto(r.ctx, s, xs, xs) }), "kernel positives", "cannot be recorded")
	r.fails(record(func(s *rt.Stream) error { return s.Sync(r.ctx) }), "cannot be recorded")
	r.fails(record(func(s *rt.Stream) error { return errorOf(ScaleOn(r.ctx, s, 1, xs)) }), "Into")
	r.fails(record(func(s *rt.Stream) error { _ = xs.Upload(s, []float32{3, 4}); return nil }), "cannot be recorded")
	r.fails(record(func(*rt.Stream) error { panic("oops") }), "oops")
	r.fails(record(nil), "nil")

	var escaped *rt.Stream
	empty := get(r.device.Record(r.ctx, func(s *rt.Stream) error { escaped = s; return nil }))(r)
	r.is(ScaleInto(r.ctx, escaped, xs, 2, xs), rt.ErrClosed)
	r.ok(empty.Launch(r.ctx, r.s))
	r.fails(empty.Launch(r.ctx, newRig(r.T, r.device.Name()).s), "another device")
	holds(r, xs, 1, 2)
}
