package abi

import (
	"github.com/gpugen/gpugen/internal/engine"
	"github.com/gpugen/gpugen/internal/plain"
	"github.com/gpugen/gpugen/rt/arr"
)

// Reference reports whether the body must run in Go rather than on a GPU. Unless it has a compiled
// version for [Call.CPU], it defers [Call.Recover] and calls the user's function.
func (c *Call) Reference() bool { return c.device != nil && c.device.IsCPU() }

// WatchPlainGo makes the operations of package arr, on the calling goroutine, end the user's function once the call is cancelled.
func (c *Call) WatchPlainGo() {
	if c.ctx.Done() != nil {
		interrupt, resume := plain.Interrupter()
		stop := engine.Watch(c.ctx, func() { interrupt(c.ctx.Err()) })
		c.unwatch = func() {
			stop()
			resume()
		}
	}
}

// Pull returns array parameter i on the CPU, for the user's function.
func Pull[I arr.Index, T any](c *Call, i int) arr.Pull[I, T] {
	in := c.inputs[i]
	return arr.Dense[I, T]{Shape: engine.IndexOfShape[I](*in.Extents()), Data: sliceOf[T](*in.Region())}.Pull()
}

// ReturnValue returns a scalar on the CPU.
func ReturnValue[T any](c *Call, result int, value T) {
	if c.err != nil {
		return
	}
	r := &c.results[result]
	if region := c.hostStorage(r, 1); c.err == nil {
		*(*T)(region.Host) = value
		r.value, r.shape = region, engine.Shape{}
	}
}

// ReturnPull computes and returns an array of the user's function.
func ReturnPull[I arr.Index, T any](c *Call, result int, p arr.Pull[I, T]) {
	returnPull(c, result, p, false)
}

// ReturnPullSized is ReturnPull for a size that depends on the data.
func ReturnPullSized[I arr.Index, T any](c *Call, result int, p arr.Pull[I, T]) {
	returnPull(c, result, p, true)
}

// cancelStride is how many elements of a result are computed between looks at the context.
const cancelStride = 1 << 12

func returnPull[I arr.Index, T any](c *Call, i int, p arr.Pull[I, T], sized bool) {
	defer c.Recover()
	shape := engine.ShapeOfIndex(p.Shape())
	if c.err == nil || c.faulted() {
		c.results[i].shape = shape // a marked result still has its shape, as on a GPU
	}
	if c.err != nil {
		return
	}
	c.checkDestination(i, shape, sized)
	// Always new memory: the elements may read an input that is also the destination.
	data, flat := makeSlice[T](c, p.Len()), arr.Flatten(p)
	for k := range data {
		if k%cancelStride == 0 && c.Failed() {
			return
		}
		data[k] = flat.At(k)
	}
	if c.err == nil {
		c.setResult(i, hostRegion(c.results[i].layout, data), shape, sized)
	}
}
