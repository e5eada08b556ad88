package conformance

// This file is the wrappers of kernels.go, in the forms that the generator emits. It is written by
// hand, and changes only with the version of package abi, so it also checks that shipped files keep working.

import (
	"context"
	_ "embed"
	"math"

	"github.com/gpugen/gpugen/rt"
	"github.com/gpugen/gpugen/rt/abi"
	"github.com/gpugen/gpugen/rt/arr"
)

const _ = abi.Version2OrRunGoGenerate

//go:embed kernels.cu
var gpugenCUDA string

// There is no PTX bundle, so on a GPU the runtime compiles the source.
var gpugenModule = abi.NewModule(gpugenCUDA, "")

var vector = abi.PortOf[float32](1)

// Scale: a scalar parameter and a Vec result that may be computed in place.

var gpugenKernelScale = abi.Register(&abi.Kernel{
	Module: gpugenModule, Package: "conformance", Name: "scale", Pos: "kernels.go:12",
	Params:  []abi.Port{vector},
	Results: []abi.Port{vector},
	Entries: []abi.Entry{{Name: "scale_map", Version: "map", Pos: "kernels.go:13", Threads: 64}},
	Sizes:   []abi.Size{{Name: "conformance.scale.map.block", Default: 64, Min: 1, Max: 1024}},
})

func Scale(ctx context.Context, a float32, xs []float32) ([]float32, error) {
	c := abi.OnHost(ctx, gpugenKernelScale, gpugenRunScale, a, abi.FromSlice(xs))
	return abi.TakeSlice[float32](c, 0), c.End()
}

func ScaleOn(ctx context.Context, s *rt.Stream, a float32, xs *rt.Vec[float32]) (*rt.Vec[float32], error) {
	c := abi.OnStream(ctx, s, gpugenKernelScale, gpugenRunScale, a, abi.FromArray(xs))
	return abi.TakeArray[int, float32](c, 0), c.End()
}

func ScaleInto(ctx context.Context, s *rt.Stream, dst *rt.Vec[float32], a float32, xs *rt.Vec[float32]) error {
	return abi.Into(ctx, s, gpugenKernelScale, gpugenRunScale, a, abi.FromArray(xs), abi.FromArray(dst))
}

func gpugenRunScale(c *abi.Call, a float32) {
	if !c.GPU() {
		abi.ReturnPull(c, 0, scale(a, abi.Pull[int, float32](c, 0)))
		return
	}
	n := c.Dim(0, 0)
	c.Expect(0, n)
	out := c.Result(0, n, 1<<0)
	c.Args(out.Ptr(), c.Input(0).Ptr(), uint64(math.Float32bits(a)))
	c.Launch(0, min(blocksFor(n, c.Size(0)), c.Resident(0, c.Size(0), 0)), c.Size(0), 0, uint64(n))
	c.Return(0, out, n)
}

func blocksFor(n, threads int) int { return min((n+threads-1)/threads, 4) }

// Gather: a kernel that can fault.

var gpugenKernelGather = abi.Register(&abi.Kernel{
	Module: gpugenModule, Package: "conformance", Name: "gather", Pos: "kernels.go:16", CanFault: true,
	Params:  []abi.Port{vector, abi.PortOf[int](1)},
	Results: []abi.Port{vector},
	Entries: []abi.Entry{{Name: "gather_map", Version: "map", Pos: "kernels.go:17", Threads: 64}},
	Faults:  []abi.FaultSite{{Pos: "kernels.go:17", Format: "index out of range [%d] with length %d"}},
})

func Gather(ctx context.Context, xs []float32, at []int) ([]float32, error) {
	c := abi.OnHost(ctx, gpugenKernelGather, gpugenRunGather, abi.NoScalars{}, abi.FromSlice(xs), abi.FromSlice(at))
	return abi.TakeSlice[float32](c, 0), c.End()
}

func GatherOn(ctx context.Context, s *rt.Stream, xs *rt.Vec[float32], at *rt.Vec[int]) (*rt.Vec[float32], error) {
	c := abi.OnStream(ctx, s, gpugenKernelGather, gpugenRunGather, abi.NoScalars{}, abi.FromArray(xs), abi.FromArray(at))
	return abi.TakeArray[int, float32](c, 0), c.End()
}

func GatherInto(ctx context.Context, s *rt.Stream, dst, xs *rt.Vec[float32], at *rt.Vec[int]) error {
	return abi.Into(ctx, s, gpugenKernelGather, gpugenRunGather, abi.NoScalars{}, abi.FromArray(xs), abi.FromArray(at), abi.FromArray(dst))
}

func gpugenRunGather(c *abi.Call, _ abi.NoScalars) {
	if !c.GPU() {
		abi.ReturnPull(c, 0, gather(abi.Pull[int, float32](c, 0), abi.Pull[int, int](c, 1)))
		return
	}
	n := c.Dim(1, 0)
	c.Expect(0, n)
	out := c.Result(0, n, 0)
	c.Args(out.Ptr(), c.Input(0).Ptr(), uint64(c.Dim(0, 0)), c.Input(1).Ptr())
	c.Launch(0, blocksFor(n, 64), 64, 0, uint64(n))
	c.Return(0, out, n)
}

// Summarize: several results, of which one is a struct scalar and one is a Dense input as it came.

var gpugenKernelSummarize = abi.Register(&abi.Kernel{
	Module: gpugenModule, Package: "conformance", Name: "summarize", Pos: "kernels.go:20",
	Params:  []abi.Port{abi.PortOf[float32](2)},
	Results: []abi.Port{abi.PortOf[summary](0), abi.PortOf[float32](2)},
	Entries: []abi.Entry{{Name: "summarize_single", Version: "single", Pos: "kernels.go:21", Threads: 1}},
})

func Summarize(ctx context.Context, m arr.Dense[arr.Ix2, float32]) (summary, arr.Dense[arr.Ix2, float32], error) {
	c := abi.OnHost(ctx, gpugenKernelSummarize, gpugenRunSummarize, abi.NoScalars{}, abi.FromDense(m))
	return abi.TakeValue[summary](c, 0), abi.TakeDense[arr.Ix2, float32](c, 1), c.End()
}

func SummarizeOn(ctx context.Context, s *rt.Stream, m *rt.Mat[float32]) (*rt.Scalar[summary], *rt.Mat[float32], error) {
	c := abi.OnStream(ctx, s, gpugenKernelSummarize, gpugenRunSummarize, abi.NoScalars{}, abi.FromArray(m))
	return abi.TakeScalar[summary](c, 0), abi.TakeArray[arr.Ix2, float32](c, 1), c.End()
}

func SummarizeInto(ctx context.Context, s *rt.Stream, dst0 *rt.Scalar[summary], dst1, m *rt.Mat[float32]) error {
	return abi.Into(ctx, s, gpugenKernelSummarize, gpugenRunSummarize, abi.NoScalars{}, abi.FromArray(m), abi.FromScalar(dst0), abi.FromArray(dst1))
}

func gpugenRunSummarize(c *abi.Call, _ abi.NoScalars) {
	if !c.GPU() {
		r0, r1 := summarize(abi.Pull[arr.Ix2, float32](c, 0))
		abi.ReturnValue(c, 0, r0)
		abi.ReturnPull(c, 1, r1)
		return
	}
	rows, cols := c.Dim(0, 0), c.Dim(0, 1)
	c.Expect(1, rows, cols)
	out := c.Result(0, 1, 0)
	c.Args(out.Base, uint64(out.Stride), uint64(out.Offset), c.Input(0).Ptr(), uint64(rows*cols))
	c.Launch(0, 1, 1, 0, c.Scratch(8), c.Counters())
	c.Return(0, out)
	c.Return(1, c.Input(0), rows, cols)
}

// Positives: a result whose size depends on the data, so that the host waits.

var gpugenKernelPositives = abi.Register(&abi.Kernel{
	Module: gpugenModule, Package: "conformance", Name: "positives", Pos: "kernels.go:26", Waits: true,
	Params:  []abi.Port{vector},
	Results: []abi.Port{vector.Sized()},
	Entries: []abi.Entry{{Name: "positives_single", Version: "single", Pos: "kernels.go:27", Threads: 1}},
})

func Positives(ctx context.Context, xs []float32) ([]float32, error) {
	c := abi.OnHost(ctx, gpugenKernelPositives, gpugenRunPositives, abi.NoScalars{}, abi.FromSlice(xs))
	return abi.TakeSlice[float32](c, 0), c.End()
}

func PositivesOn(ctx context.Context, s *rt.Stream, xs *rt.Vec[float32]) (*rt.Vec[float32], error) {
	c := abi.OnStream(ctx, s, gpugenKernelPositives, gpugenRunPositives, abi.NoScalars{}, abi.FromArray(xs))
	return abi.TakeArray[int, float32](c, 0), c.End()
}

func PositivesInto(ctx context.Context, s *rt.Stream, dst, xs *rt.Vec[float32]) error {
	return abi.Into(ctx, s, gpugenKernelPositives, gpugenRunPositives, abi.NoScalars{}, abi.FromArray(xs), abi.FromArray(dst))
}

func gpugenRunPositives(c *abi.Call, _ abi.NoScalars) {
	if !c.GPU() {
		abi.ReturnPull(c, 0, positives(abi.Pull[int, float32](c, 0)))
		return
	}
	n, count := c.Dim(0, 0), c.Alloc(1, 8)
	room := n
	var kept [1]uint64
	if !c.Fits(0, n, 4) {
		c.Args(0, count.Ptr(), c.Input(0).Ptr(), uint64(n))
		c.Launch(0, 1, 1, 0)
		c.Fetch(count, kept[:])
		room = int(kept[0])
	}
	out := c.Result(0, room, 0)
	c.Args(out.Ptr(), count.Ptr(), c.Input(0).Ptr(), uint64(n))
	c.Launch(0, 1, 1, 0)
	c.Fetch(count, kept[:])
	c.Return(0, out, int(kept[0]))
}

// Swap: results that are the inputs, and no launch.

var gpugenKernelSwap = abi.Register(&abi.Kernel{
	Module: gpugenModule, Package: "conformance", Name: "swap", Pos: "kernels.go:30",
	Params:  []abi.Port{abi.PortOf[particle](1), abi.PortOf[particle](1)},
	Results: []abi.Port{abi.PortOf[particle](1), abi.PortOf[particle](1)},
})

func Swap(ctx context.Context, xs, ys []particle) ([]particle, []particle, error) {
	c := abi.OnHost(ctx, gpugenKernelSwap, gpugenRunSwap, abi.NoScalars{}, abi.FromSlice(xs), abi.FromSlice(ys))
	return abi.TakeSlice[particle](c, 0), abi.TakeSlice[particle](c, 1), c.End()
}

func SwapInto(ctx context.Context, s *rt.Stream, dst0, dst1, xs, ys *rt.Vec[particle]) error {
	return abi.Into(ctx, s, gpugenKernelSwap, gpugenRunSwap, abi.NoScalars{}, abi.FromArray(xs), abi.FromArray(ys), abi.FromArray(dst0), abi.FromArray(dst1))
}

func gpugenRunSwap(c *abi.Call, _ abi.NoScalars) {
	if c.CPU() { // compiled loops work on slices
		abi.ReturnSlice(c, 0, abi.Data[particle](c, 1), c.Dim(1, 0))
		abi.ReturnSlice(c, 1, abi.Data[particle](c, 0), c.Dim(0, 0))
		return
	}
	if !c.GPU() {
		r0, r1 := swap(abi.Pull[int, particle](c, 0), abi.Pull[int, particle](c, 1))
		abi.ReturnPull(c, 0, r0)
		abi.ReturnPull(c, 1, r1)
		return
	}
	c.Return(0, c.Input(1), c.Dim(1, 0))
	c.Return(1, c.Input(0), c.Dim(0, 0))
}

// NeedEven: no results, and a fault that host code finds.

var gpugenKernelNeedEven = abi.Register(&abi.Kernel{
	Module: gpugenModule, Package: "conformance", Name: "needEven", Pos: "kernels.go:34",
	Params: []abi.Port{vector},
	Faults: []abi.FaultSite{{Pos: "kernels.go:36", Format: "panic: 100%% odd"}},
})

func NeedEven(ctx context.Context, xs []float32) error {
	c := abi.OnHost(ctx, gpugenKernelNeedEven, gpugenRunNeedEven, abi.NoScalars{}, abi.FromSlice(xs))
	return c.End()
}

func gpugenRunNeedEven(c *abi.Call, _ abi.NoScalars) {
	if !c.GPU() {
		needEven(abi.Pull[int, float32](c, 0))
		return
	}
	if c.Dim(0, 0)%2 != 0 {
		panic(abi.Fault(0))
	}
}

// Power: a host loop around a foreign function.

var gpugenKernelPower = abi.Register(&abi.Kernel{
	Module: gpugenModule, Package: "conformance", Name: "power", Pos: "kernels.go:40",
	Params:  []abi.Port{vector},
	Results: []abi.Port{vector},
})

func Power(ctx context.Context, xs []float32, a float32, turns int) ([]float32, error) {
	c := abi.OnHost(ctx, gpugenKernelPower, gpugenRunPower, gpugenScalarsPower{a, turns}, abi.FromSlice(xs))
	return abi.TakeSlice[float32](c, 0), c.End()
}

func PowerInto(ctx context.Context, s *rt.Stream, dst, xs *rt.Vec[float32], a float32, turns int) error {
	return abi.Into(ctx, s, gpugenKernelPower, gpugenRunPower, gpugenScalarsPower{a, turns}, abi.FromArray(xs), abi.FromArray(dst))
}

type gpugenScalarsPower struct {
	a     float32
	turns int
}

func gpugenRunPower(c *abi.Call, p gpugenScalarsPower) {
	a, turns := p.a, p.turns
	if !c.GPU() {
		abi.ReturnPull(c, 0, power(abi.Pull[int, float32](c, 0), a, turns))
		return
	}
	xs, dims := c.Input(0), [4]int{c.Dim(0, 0)}
	for turn := 0; turn < turns && !c.Failed(); turn++ {
		c.Foreign("times", "kernels.go:42", func(ctx context.Context, s *rt.Stream) error {
			r0, err := timesOnDevice(ctx, s, a, abi.Lend[int, float32](c, xs, dims[0]))
			if err == nil {
				xs, dims = abi.Adopt(c, r0)
			}
			return err
		})
		c.Keep(xs)
	}
	c.Return(0, xs, dims[0])
}
