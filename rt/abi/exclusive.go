package abi

import (
	"slices"
	"unsafe"

	"github.com/gpugen/gpugen/internal/engine"
)

// Exclusive reports whether the body may overwrite a, given the other arrays that it will still read.
func (c *Call) Exclusive(a Array, others ...Array) bool {
	isA := func(other Array) bool { return other.Ptr() == a.Ptr() }
	if c.err != nil || slices.ContainsFunc(others, isA) {
		return false
	}
	// A host wrapper's parameters are its own copies.
	return c.host || c.claimInput(slices.IndexFunc(c.inputs, func(in *engine.Array) bool { return isA(Array(*in.Place())) }))
}

// ExclusiveSlice is [Call.Exclusive] on the CPU, where [Start] identifies an array.
func (c *Call) ExclusiveSlice(a unsafe.Pointer, others ...unsafe.Pointer) bool {
	if c.err != nil || slices.Contains(others, a) {
		return false
	}
	return c.claimInput(slices.IndexFunc(c.inputs, func(in *engine.Array) bool { return in.Region().Host == a }))
}

// claimInput reports whether parameter i may be overwritten: it starts a destination that holds it, and
// overlaps no other parameter. An i of -1 stands for an array of the call's own.
func (c *Call) claimInput(i int) bool {
	if i < 0 {
		return true
	}
	region := c.inputs[i].Region()
	for j, other := range c.inputs {
		if j != i && (region.Overlaps(other.Region()) || region.Same(other.Region())) {
			return false
		}
	}
	for r := range c.results {
		if dst := c.results[r].destination; dst != nil && dst.Room().Same(region) && region.Len <= dst.Room().Len {
			c.work.Touch(dst)
			return true
		}
	}
	return false
}
