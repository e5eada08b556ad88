package abi

import (
	"slices"
	"unsafe"

	"github.com/gpugen/gpugen/internal/engine"
)

// Exclusive reports whether the body may overwrite a, given the other arrays that it will still read.
func (c *Call) Exclusive(a Array, others ...Array) bool {
	if c.err != nil || slices.ContainsFunc(others, func(other Array) bool { return other.Ptr() == a.Ptr() }) {
		return false
	}
	// What a host wrapper has uploaded is its own copy, and has no device. A resident array has one.
	return c.mayOverwrite(func(in *engine.Array) bool { return in.Device() != nil && in.Region().Ptr() == a.Ptr() })
}

// ExclusiveSlice is [Call.Exclusive] on the CPU, where [Start] identifies an array.
func (c *Call) ExclusiveSlice(a unsafe.Pointer, others ...unsafe.Pointer) bool {
	if c.err != nil || slices.Contains(others, a) {
		return false
	}
	return c.mayOverwrite(func(in *engine.Array) bool { return in.Region().Host == a })
}

// mayOverwrite reports whether an array is the call's own, or is a parameter that starts a destination,
// lies within it and overlaps no other parameter.
func (c *Call) mayOverwrite(isArray func(parameter *engine.Array) bool) bool {
	// An empty view can have the address of whatever follows it.
	i := slices.IndexFunc(c.inputs, func(in *engine.Array) bool { return in.Region().Len > 0 && isArray(in) })
	if i < 0 {
		return true
	}
	region := c.inputs[i].Region()
	for j, other := range c.inputs {
		if j != i && region.Overlaps(other.Region()) {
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
