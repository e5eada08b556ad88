package abi

import (
	"github.com/gpugen/gpugen/internal/engine"
	"github.com/gpugen/gpugen/internal/plain"
	"github.com/gpugen/gpugen/rt/arr"
)

// GPU reports whether the body must launch kernels. If neither it nor [Call.CPU] holds, the body calls the user's function.
func (c *Call) GPU() bool { return c.device.Traits().Queues }

// WatchPlainGo makes the operations of package arr, on the calling goroutine, remember the elements
// that are read again, and end the user's function once the call is cancelled.
func (c *Call) WatchPlainGo() {
	leave := plain.Enter()
	c.unwatch = leave
	if c.ctx.Done() != nil {
		interrupt, resume := plain.Interrupter()
		stop := engine.Watch(c.ctx, func() { interrupt(c.ctx.Err()) })
		c.unwatch = func() {
			stop()
			resume()
			leave()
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

// cancelStride is how many elements of a result are computed between looks at the context.
const cancelStride = 1 << 12

// ReturnPull computes an array of the user's function, as result i.
func ReturnPull[I arr.Index, T any](c *Call, i int, p arr.Pull[I, T]) {
	defer c.failOnPanic()
	shape := engine.ShapeOfIndex(p.Shape())
	if c.err == nil || c.faulted() {
		c.results[i].shape = shape // a marked result still has its shape, as on a GPU
	}
	if c.err != nil {
		return
	}
	c.checkDestination(i, shape, c.isSized(i))
	// Always new memory: the elements may read an input that is also the destination.
	data, flat := makeSlice[T](c, p.Len()), arr.Flatten(p)
	for k := range data {
		if k%cancelStride == 0 && c.Failed() {
			return
		}
		data[k] = flat.At(k)
	}
	if c.err == nil {
		c.setResult(i, hostRegion(c.results[i].layout, data), shape)
	}
}
