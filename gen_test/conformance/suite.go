// Package conformance is one suite that every device and every driver must pass.
//
// [Run] checks the runtime's promises through its public API, with small hand-written kernels, and
// so reaches every method of the driver interface. On a GPU it needs NVRTC. It is a library because
// rt/gorgonia, which is another module, runs it too.
package conformance

import (
	"context"
	"errors"
	"slices"
	"strings"
	"testing"

	"github.com/gpugen/gpugen/rt"
)

// A check tests one promise.
type check struct {
	name string
	run  func(*rig)
}

// Run runs the suite on the named device. Each check has an opening of its own.
func Run(t *testing.T, device string) {
	// While one opening lasts, a GPU's context is not made anew for each check.
	keeper := newRig(t, device)
	checks := slices.Concat(wrapperChecks, faultChecks, transferChecks, lifetimeChecks, secretChecks, graphChecks, columnChecks, traceChecks, serviceChecks)
	if keeper.device.IsGPU() {
		checks = append(checks, gpuChecks...)
	}
	if keeper.isReal() {
		checks = append(checks, hardwareChecks...)
	}
	for _, c := range checks {
		t.Run(c.name, func(t *testing.T) { c.run(newRig(t, device)) })
	}
}

// A rig is a test with an open device and a stream on it.
type rig struct {
	*testing.T
	ctx    context.Context
	device *rt.Device
	s      *rt.Stream
}

func newRig(t *testing.T, name string) *rig {
	r := &rig{T: t}
	r.device = get(rt.Open(name))(r)
	t.Cleanup(func() { r.ok(r.device.Close()) })
	r.ctx = rt.WithDevice(context.Background(), r.device)
	r.s = r.newStream()
	return r
}

func (r *rig) newStream() *rt.Stream { return get(r.device.NewStream())(r) }

// isReal reports whether the device is hardware, where work runs beside the host.
func (r *rig) isReal() bool { return r.device.Context() != 0 }

// delay queues some milliseconds of work on a real GPU. The emulator's streams are late by design.
func (r *rig) delay(s *rt.Stream) {
	if !r.isReal() {
		return
	}
	ballast := get(rt.Alloc[float32](s, 1<<20))(r)
	for range 4 {
		r.ok(ScaleInto(r.ctx, s, ballast, 1, ballast))
	}
	r.ok(ballast.Free())
}

func (r *rig) ok(err error) {
	r.Helper()
	if err != nil {
		r.Fatal(err)
	}
}

// fails checks that err mentions each of the words.
func (r *rig) fails(err error, words ...string) {
	r.Helper()
	for _, word := range words {
		if err == nil || !strings.Contains(err.Error(), word) {
			r.Fatalf("got error %v, want one with %q", err, word)
		}
	}
}

func (r *rig) is(err, target error) {
	r.Helper()
	if !errors.Is(err, target) {
		r.Fatalf("got error %v, want %v", err, target)
	}
}

func get[T any](value T, err error) func(*rig) T {
	return func(r *rig) T {
		r.Helper()
		r.ok(err)
		return value
	}
}

func errorOf[T any](_ T, err error) error { return err }

func up[T any](r *rig, data ...T) *rt.Vec[T] {
	r.Helper()
	return get(rt.Upload(r.s, data))(r)
}

func same[T comparable](r *rig, got []T, want ...T) {
	r.Helper()
	if len(got) != len(want) {
		r.Fatalf("got %d elements, want %d", len(got), len(want))
	}
	for i := range got {
		if got[i] != want[i] {
			r.Fatalf("element %d is %v, want %v", i, got[i], want[i])
		}
	}
}

func holds[T comparable](r *rig, a *rt.Vec[T], want ...T) {
	r.Helper()
	same(r, get(a.Download(r.ctx))(r), want...)
}

func ramp(n int, step float32) []float32 {
	data := make([]float32, n)
	for i := range data {
		data[i] = float32(i%4093) * step
	}
	return data
}

func particles(n, seed int) []particle {
	data := make([]particle, n)
	for i := range data {
		x := float32(i + seed)
		data[i] = particle{Kind: int8(i + seed), At: [3]float32{x, -x, x / 2}, Spin: complex(x, 1), Tag: uint16(3*i + seed), Mass: float64(i) + 0.25}
	}
	return data
}
