package conformance

import (
	"runtime"
	"testing"
	"weak"

	"github.com/gpugen/gpugen/rt"
	"github.com/gpugen/gpugen/rt/abi"
)

// With no result, an On wrapper is not refused, so the CPU runs it while it records.
func TestFaultWhileRecordingStaysOutOfLaterCalls(t *testing.T) {
	r := newRig(t, "cpu")
	odd := up[float32](r, 1)
	for range 10 { // under the race detector, the pool drops some calls
		get(r.device.Record(r.ctx, func(s *rt.Stream) error {
			return abi.OnStream(r.ctx, s, gpugenKernelNeedEven, gpugenRunNeedEven, abi.NoScalars{}, abi.FromArray(odd)).End()
		}))(r)
		holds(r, get(ScaleOn(r.ctx, r.s, 2, odd))(r), 2)
	}
}

// One collection leaves pooled calls in their pool.
func TestDeferredCallKeepsNothing(t *testing.T) {
	r := newRig(t, "cpu")
	destination := func() weak.Pointer[rt.Vec[float32]] {
		xs := up[float32](r, 1)
		r.ok(get(r.device.Record(r.ctx, func(s *rt.Stream) error { return ScaleInto(r.ctx, s, xs, 2, xs) }))(r).Free())
		return weak.Make(xs)
	}()
	if runtime.GC(); destination.Value() != nil {
		t.Error("the destination is still alive")
	}
}
