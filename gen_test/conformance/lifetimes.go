package conformance

import (
	"math"
	"runtime"
	"time"

	"github.com/gpugen/gpugen/rt"
	"github.com/gpugen/gpugen/rt/abi"
	"github.com/gpugen/gpugen/rt/arr"
)

var lifetimeChecks = []check{
	{"ReadWaitsForWrite", readWaitsForWrite},
	{"WriteWaitsForUse", writeWaitsForUse},
	{"FreeWaitsForUse", freeWaitsForUse},
	{"CollectorWaitsForUse", collectorWaitsForUse},
	{"UseAfterFree", useAfterFree},
	{"FreeDuringCall", freeDuringCall},
	{"CloseAndReopen", closeAndReopen},
	{"TooLarge", tooLarge},
}

var gpuChecks = []check{
	{"ForgottenArraysAreFreed", forgottenArraysAreFreed},
	{"OutOfMemoryReclaims", outOfMemoryReclaims},
	{"EndedCallKeepsNothing", endedCallKeepsNothing},
	{"WrappedMemory", wrappedMemory},
	{"RawWork", rawWork},
	{"LaunchLimits", launchLimits},
}

func readWaitsForWrite(r *rig) {
	xs, reader := up(r, ramp(100, 1)...), r.newStream()
	for factor := float32(2); factor <= 8; factor *= 2 {
		r.delay(r.s)
		r.ok(ScaleInto(r.ctx, r.s, xs, 2, xs))
		holds(r, get(ScaleOn(r.ctx, reader, 1, xs))(r), ramp(100, factor)...)
	}
}

func writeWaitsForUse(r *rig) {
	xs, fresh, writer := up(r, ramp(100, 1)...), up(r, ramp(100, 7)...), r.newStream()
	r.ok(r.s.Sync(r.ctx))
	r.delay(r.s)
	before := get(ScaleOn(r.ctx, r.s, 2, xs))(r)
	r.ok(ScaleInto(r.ctx, writer, xs, 1, fresh))
	holds(r, xs, ramp(100, 7)...)
	holds(r, before, ramp(100, 2)...)

	r.delay(r.s)
	r.ok(ScaleInto(r.ctx, r.s, xs, 0, fresh))
	r.ok(xs.Upload(writer, ramp(100, 5)))
	r.ok(writer.Sync(r.ctx))
	r.ok(r.s.Sync(r.ctx))
	holds(r, xs, ramp(100, 5)...)
}

// trample fills memory of the size just freed, on a stream that waits for nothing.
func (r *rig) trample(n int) {
	s := r.newStream()
	for range 4 {
		get(rt.Upload(s, ramp(n, -1)))(r)
	}
	r.ok(s.Sync(r.ctx))
}

func freeWaitsForUse(r *rig) {
	for readers := 1; readers <= 3; readers++ {
		xs := up(r, ramp(500, 1)...)
		r.ok(r.s.Sync(r.ctx))
		var results []*rt.Vec[float32]
		for range readers {
			s := r.newStream()
			r.delay(s)
			results = append(results, get(ScaleOn(r.ctx, s, 2, xs))(r))
		}
		r.ok(xs.Free())
		r.trample(500)
		for _, ys := range results {
			holds(r, ys, ramp(500, 2)...)
		}
	}
}

func collectorWaitsForUse(r *rig) {
	r.delay(r.s)
	ys := get(ScaleOn(r.ctx, r.s, 2, up(r, ramp(500, 1)...)))(r)
	for range 3 {
		runtime.GC()
		r.trample(500)
	}
	holds(r, ys, ramp(500, 2)...)
}

func useAfterFree(r *rig) {
	xs := up[float32](r, 1, 2, 3)
	freedView, view := xs.Slice(0, 1), xs.Slice(1, 3)
	r.ok(freedView.Free())
	r.is(errorOf(freedView.Download(r.ctx)), rt.ErrFreed)
	holds(r, xs, 1, 2, 3)
	r.ok(xs.Free())
	r.ok(xs.Free())
	r.is(errorOf(xs.Download(r.ctx)), rt.ErrFreed)
	r.is(errorOf(ScaleOn(r.ctx, r.s, 1, view)), rt.ErrFreed)
	r.is(xs.Upload(r.s, []float32{1, 2, 3}), rt.ErrFreed)

	ys := up[float32](r, 4)
	r.ok(r.s.Close())
	r.ok(r.s.Close())
	r.is(r.s.Sync(r.ctx), rt.ErrClosed)
	r.is(errorOf(ScaleOn(r.ctx, r.s, 1, ys)), rt.ErrClosed)
	holds(r, ys, 4)
}

// Another goroutine may free an array at any point of a call, which then either fails cleanly or is not disturbed.
func freeDuringCall(r *rig) {
	scaleInto := func(dst, xs *rt.Vec[float32], running func() error) error {
		body := func(c *abi.Call, a float32) {
			r.ok(running())
			r.trample(500)
			gpugenRunScale(c, a)
		}
		return abi.Into(r.ctx, r.s, gpugenKernelScale, body, 2, abi.FromArray(xs), abi.FromArray(dst))
	}
	dst, xs := up(r, ramp(500, 7)...), up(r, ramp(500, 1)...)
	r.ok(scaleInto(dst, xs, xs.Free))
	r.trample(500)
	holds(r, dst, ramp(500, 2)...)
	r.ok(scaleInto(dst, dst, dst.Free))
	r.ok(r.s.Sync(r.ctx))
}

func closeAndReopen(r *rig) {
	r.delay(r.s)
	old := get(ScaleOn(r.ctx, r.s, 2, up[float32](r, 1)))(r)
	r.ok(r.device.Close())
	r.ok(r.device.Close())
	again := newRig(r.T, r.device.Name())
	holds(again, get(ScaleOn(again.ctx, again.s, 2, up[float32](again, 1)))(r), 2)
	r.is(errorOf(old.Download(again.ctx)), rt.ErrClosed)
	r.is(errorOf(ScaleOn(again.ctx, again.s, 2, old)), rt.ErrClosed)
	r.is(errorOf(r.device.NewStream()), rt.ErrClosed)
	r.is(errorOf(Scale(r.ctx, 1, nil)), rt.ErrClosed)
	r.is(r.s.Sync(again.ctx), rt.ErrClosed)
	r.ok(old.Free())
	r.ok(r.s.Close())
}

func tooLarge(r *rig) {
	err := errorOf(rt.Alloc[float32](r.s, 1<<40))
	r.is(err, rt.ErrOutOfMemory)
	r.fails(err, "bytes")
	r.is(errorOf(rt.Alloc[float32](r.s, math.MaxInt/2)), rt.ErrOutOfMemory)
	r.is(errorOf(rt.Alloc[byte](r.s, arr.Ix2{1 << 32, 1 << 32})), rt.ErrOutOfMemory)
	same(r, get(Scale(r.ctx, 2, []float32{1}))(r), 2)
}

func forgottenArraysAreFreed(r *rig) {
	const bytes = 1 << 20
	for range 8 {
		get(rt.Alloc[byte](r.s, bytes))(r)
	}
	for deadline := time.Now().Add(time.Minute); get(r.device.Memory())(r).Allocated >= bytes; runtime.GC() {
		r.ok(r.s.Sync(r.ctx))
		if time.Now().After(deadline) {
			r.Fatal("the arrays are still allocated")
		}
	}
}

// Trim collects only once, which leaves pooled calls in their pool.
func endedCallKeepsNothing(r *rig) {
	const n = 1 << 18
	func() {
		xs, dst := up(r, ramp(n, 1)...), up(r, ramp(n, 1)...)
		r.ok(ScaleInto(r.ctx, r.s, dst, 2, xs))
	}()
	r.ok(r.device.Trim(r.ctx))
	// The collector's own goroutine may have got to an array first, and still be freeing it.
	for deadline := time.Now().Add(10 * time.Second); get(r.device.Memory())(r).Allocated >= 4*n; time.Sleep(time.Millisecond) {
		r.ok(r.s.Sync(r.ctx))
		if time.Now().After(deadline) {
			r.Fatal("an array is still allocated")
		}
	}
}

func outOfMemoryReclaims(r *rig) {
	bytes := int(get(r.device.Memory())(r).Available / 5 * 3)
	get(rt.Alloc[byte](r.s, bytes))(r) // and forget it
	kept := get(rt.Alloc[byte](r.newStream(), bytes))(r)
	err := errorOf(rt.Alloc[byte](r.s, bytes))
	r.is(err, rt.ErrOutOfMemory)
	r.fails(err, "need", "are free")
	r.ok(kept.Free())
	same(r, get(Scale(r.ctx, 2, []float32{1}))(r), 2)
}

func wrappedMemory(r *rig) {
	owner := up(r, ramp(100, 1)...)
	r.ok(r.s.Sync(r.ctx))
	ptr := get(owner.Slice(10, 100).Ptr())(r)
	wrapped := get(rt.Wrap[float32](r.device, ptr, 90))(r)
	s := r.newStream()
	r.delay(s)
	r.ok(ScaleInto(r.ctx, s, wrapped, 0, wrapped))
	r.ok(wrapped.Free()) // waits, so the owner may look
	holds(r, owner, append(ramp(10, 1), make([]float32, 90)...)...)

	r.fails(errorOf(rt.Wrap[float32](r.device, ptr+1, 9)), "not aligned")
	r.fails(errorOf(rt.Wrap[float32](r.device, 0, 9)), "null")
	r.fails(errorOf(rt.Wrap[particle](r.device, ptr, 1)), "one scalar field")
	r.fails(errorOf(up(r, particles(1, 1)...).Ptr()), "one scalar field")
}

// Here the raw work is a wrapper on a second name for the same memory, which the runtime cannot connect with the first.
func rawWork(r *rig) {
	xs, theirs := up(r, ramp(100, 1)...), r.newStream()
	alias := get(rt.Wrap[float32](r.device, get(xs.Ptr())(r), 100))(r)
	r.delay(r.s)
	r.ok(ScaleInto(r.ctx, r.s, xs, 2, xs))
	r.ok(r.newStream().DoOn(theirs.Handle(), func(uintptr) error {
		r.delay(theirs)
		return ScaleInto(r.ctx, theirs, alias, 3, alias)
	}, rt.Reads(xs), rt.Writes(xs)))
	holds(r, xs, ramp(100, 6)...)

	r.ok(r.s.Do(func(stream uintptr) error {
		same(r, []uintptr{stream}, r.s.Handle())
		return nil
	}, rt.Reads(xs)))
	r.fails(r.s.Do(func(uintptr) error { panic("oops") }, rt.Writes(xs)), "oops")
	r.fails(errorOf(xs.Download(r.ctx)), "half written", "oops")
}
