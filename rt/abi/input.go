package abi

import (
	"fmt"
	"unsafe"

	"github.com/gpugen/gpugen/internal/engine"
	"github.com/gpugen/gpugen/rt"
	"github.com/gpugen/gpugen/rt/arr"
)

// In declares the next array parameter of an On or Into wrapper.
func In[I arr.Index, T any](c *Call, a *rt.Array[I, T]) {
	c.addInput(untyped(a))
}

func (c *Call) addInput(a *engine.Array) {
	if c.err != nil || !c.work.Accepts(a) {
		c.refuse("array parameter", len(c.inputs), a)
		return
	}
	c.work.DeclareRead(a)
	c.inputs = append(c.inputs, a)
}

// refuse fails the call, unless it has failed, for an array that it cannot use.
func (c *Call) refuse(role string, i int, a *engine.Array) {
	if c.err == nil {
		c.fail(fmt.Errorf("%s %d: %w", role, i, c.work.Refusal(a)))
	}
}

// InSlice declares the next array parameter of a host wrapper, of rank 1.
func InSlice[T any](c *Call, data []T) {
	if layout := layoutOfNext[T](c); layout != nil {
		c.addHostInput(hostRegion(layout, data), engine.Shape{Rank: 1, Dims: [4]int{len(data)}})
	}
}

// InDense declares the next array parameter of a host wrapper, of a higher rank.
func InDense[I arr.Index, T any](c *Call, d arr.Dense[I, T]) {
	layout := layoutOfNext[T](c)
	shape := engine.ShapeOfIndex(d.Shape)
	if count, err := shape.Count(); err != nil {
		c.fail(fmt.Errorf("array parameter %d: %w", len(c.inputs), err))
	} else if count != len(d.Data) {
		op := fmt.Sprintf("kernel %s: the Data of array parameter %d, whose Shape is %v", c.kernel.Name, len(c.inputs), shape.List())
		c.fail(&rt.ShapeError{Op: op, Need: []int{count}, Have: []int{len(d.Data)}})
	}
	if c.err == nil {
		c.addHostInput(hostRegion(layout, d.Data), shape)
	}
}

func (c *Call) addHostInput(region engine.Region, shape engine.Shape) {
	if verification != nil {
		c.hostInputs = append(c.hostInputs, region)
	}
	if c.working {
		onDevice, err := c.work.AllocRegion(region.Layout, region.Len)
		if !c.fail(err) {
			c.fail(c.work.Upload(onDevice, region.Host, true))
		}
		region = onDevice
	}
	c.bare = append(c.bare, engine.Array{})
	a := &c.bare[len(c.bare)-1]
	a.SetContents(region, shape)
	c.inputs = append(c.inputs, a)
}

// layoutOfNext returns the layout of the host array or new result being declared, or nil if the call has failed.
func layoutOfNext[T any](c *Call) *engine.Layout {
	if c.err != nil {
		return nil
	}
	layout, err := layoutAt[T](c.kernel, len(c.inputs)+len(c.results))
	c.fail(err)
	return layout
}

func hostRegion[T any](layout *engine.Layout, data []T) engine.Region {
	return engine.Region{Layout: layout, Len: len(data), Host: unsafe.Pointer(unsafe.SliceData(data))}
}

// Input returns array parameter i on a GPU.
func (c *Call) Input(i int) Array {
	p := &noArray
	if c.err == nil {
		p = c.inputs[i].Place()
	}
	return Array(*p)
}

// Dim returns an extent of array parameter i.
func (c *Call) Dim(i, axis int) int {
	if c.err != nil {
		return 0
	}
	return c.inputs[i].Extents().Dims[axis]
}
