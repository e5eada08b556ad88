package gorgonia_test

// These tests need a GPU: without one, cu ends the process before any of them can skip.

import (
	"context"
	"slices"
	"testing"
	"unsafe"

	"gorgonia.org/cu"

	"github.com/gpugen/gpugen/gen_test/conformance"
	"github.com/gpugen/gpugen/gen_test/hostside"
	"github.com/gpugen/gpugen/internal/testenv"
	"github.com/gpugen/gpugen/rt"
	"github.com/gpugen/gpugen/rt/gorgonia"
)

func TestConformance(t *testing.T) {
	testenv.NeedNVRTC(t)
	conformance.Run(t, "gorgonia")
}

func TestConformanceWithoutPools(t *testing.T) {
	testenv.NeedNVRTC(t)
	conformance.Run(t, conformance.WithoutPools("gorgonia"))
}

func BenchmarkLaunch(b *testing.B) { hostside.Launch(b, "gorgonia") }

func TestExchange(t *testing.T) {
	testenv.NeedNVRTC(t)
	for _, name := range []string{"gorgonia", "cuda"} {
		t.Run(name, func(t *testing.T) { exchange(t, name) })
	}
}

// exchange passes memory from cu to a kernel and back. It is large enough that a missing wait shows.
func exchange(t *testing.T, name string) {
	const n = 1 << 22
	must := func(err error) {
		t.Helper()
		if err != nil {
			t.Fatal(err)
		}
	}
	d, err := rt.Open(name)
	must(err)
	defer func() { must(d.Close()) }()
	s, err := d.NewStream()
	must(err)

	var theirs cu.Stream
	var in, out cu.DevicePtr
	must(d.Do(func() (err error) { theirs, err = cu.MakeStream(cu.NonBlocking); return err }))
	must(d.Do(func() (err error) { in, err = cu.MemAlloc(4 * n); return err }))
	must(d.Do(func() (err error) { out, err = cu.MemAlloc(4 * n); return err }))
	const one = 0x3f800000
	for fill := range 200 {
		must(d.Do(func() error { return cu.MemsetD32Async(in, uint(one-199+fill), n, theirs) }))
	}

	xs, err := gorgonia.Wrap[float32](s, in, n, theirs)
	must(err)
	ys, err := conformance.ScaleOn(context.Background(), s, 3, xs)
	must(err)
	ptr, err := gorgonia.Ptr(ys)
	must(err)
	must(gorgonia.Do(s, theirs, func() error { return cu.MemcpyDtoDAsync(out, ptr, 4*n, theirs) }, rt.Reads(ys)))
	must(ys.Free())

	got := make([]float32, n)
	must(d.Do(theirs.Synchronize))
	must(d.Do(func() error { return cu.MemcpyDtoH(unsafe.Pointer(&got[0]), out, 4*n) }))
	if i := slices.IndexFunc(got, func(x float32) bool { return x != 3 }); i >= 0 {
		t.Errorf("element %d is %v, want 3", i, got[i])
	}
	must(d.Do(gorgonia.Stream(s).Synchronize))
	must(d.Do(func() error {
		current, err := cu.CurrentContext()
		if current != gorgonia.Context(d) {
			t.Errorf("the current context is %v, want %v", current, gorgonia.Context(d))
		}
		return err
	}))
	must(xs.Free())
	must(d.Do(func() error { return cu.MemFree(in) }))
	must(d.Do(func() error { return cu.MemFree(out) }))
	must(d.Do(theirs.Destroy))
}
