package abi

import (
	"context"
	"fmt"

	"github.com/gpugen/gpugen/internal/engine"
	"github.com/gpugen/gpugen/rt"
)

// A kernel's body sees only the arrays and scalars in a struct. Its wrappers take structs apart and put them together.

// OrZero lets a wrapper select the fields of a nil struct, so that the error names the first array.
func OrZero[T any](p *T) *T {
	if p == nil {
		return new(T)
	}
	return p
}

// TakeStruct returns an On wrapper's result that holds structs, or nil pointers if the call has failed.
func TakeStruct[T any](c *Call, value T) (none T) {
	if c.finish(); c.err != nil {
		return none
	}
	return value
}

// Report returns a scalar field that the body has computed on the host, on any device.
func Report[T any](c *Call, result int, value T) {
	r := &c.results[result]
	if region := c.hostStorage(r, 1); region.Host != nil {
		*(*T)(region.Host) = value
		r.value = region
	}
}

// IntoFields is [Into] for a kernel that returns scalar fields. They have no destination among the
// arrays: the caller stores each with [SetField], and then calls [Call.End].
func IntoFields[P any](ctx context.Context, s *rt.Stream, k *Kernel, body func(*Call, P), scalars P, arrays ...DeviceArray) *Call {
	c := begin(ctx, s, k)
	for _, a := range arrays[:len(k.Params)] {
		c.addInput(a.array)
	}
	destinations := arrays[len(k.Params):]
	for i, p := range k.Results {
		switch {
		case !p.field:
			c.addDestination(destinations[0].array)
			destinations = destinations[1:]
		case c.work.Recording():
			c.fail(fmt.Errorf("a graph cannot set destination %s, which is host memory: make that field a result of its own", k.resultName(i)))
		case c.err == nil:
			c.results = append(c.results, result{layout: p.layout, field: true})
		}
	}
	if c.next() {
		run(c, body, &scalars)
	}
	return c
}

// SetField stores a scalar field of a destination, unless the call has failed.
func SetField[T any](c *Call, result int, field *T) {
	if value := TakeValue[T](c, result); c.err == nil {
		*field = value
	}
}

// awaitFields gives each scalar field host memory of its own. It reports whether the call can go on.
func (c *Call) awaitFields() bool {
	onDevice := false
	for i := range c.results {
		switch r := &c.results[i]; {
		case !r.field:
		case c.GPU():
			onDevice = onDevice || r.value.Host == nil
			c.download(r)
		case c.sharesHostMemory(i):
			c.clone(r) // it is an element of an input, which a destination may be about to replace
		}
	}
	return c.err == nil && !(onDevice && c.fail(c.work.Settle()))
}

// Free frees the arrays of a struct, and returns the first error.
func Free(arrays ...DeviceArray) (err error) {
	for _, a := range arrays {
		if failed := a.array.Free(); err == nil {
			err = failed
		}
	}
	return engine.Describe("free", err)
}
