package abi

import (
	"context"
	"slices"

	"github.com/gpugen/gpugen/internal/engine"
	"github.com/gpugen/gpugen/rt"
)

// NoScalars is the P of a kernel whose parameters are all arrays.
type NoScalars struct{}

// OnHost is a host wrapper. It runs body on the device of its resident arrays, or the one that ctx names, or else the default one.
// P holds the kernel's scalar parameters. The caller takes the results, and then calls [Call.End].
func OnHost[P any](ctx context.Context, k *Kernel, body func(*Call, P), scalars P, arrays ...HostArray) *Call {
	c := beginHost(ctx, k, arrays)
	for i := range arrays {
		c.addHostInput(&arrays[i])
	}
	c.addResults()
	for c.next() {
		run(c, body, &scalars)
	}
	return c
}

// OnStream is an On wrapper: [OnHost] for device arrays.
func OnStream[P any](ctx context.Context, s *rt.Stream, k *Kernel, body func(*Call, P), scalars P, arrays ...DeviceArray) *Call {
	c := begin(ctx, s, k)
	for _, a := range arrays {
		c.addInput(a.array)
	}
	c.addResults()
	if c.next() {
		run(c, body, &scalars)
	}
	return c
}

// Into is an Into wrapper. The arrays are the kernel's parameters and then its destinations.
func Into[P any](ctx context.Context, s *rt.Stream, k *Kernel, body func(*Call, P), scalars P, arrays ...DeviceArray) error {
	c := begin(ctx, s, k)
	c.addInputsAndDestinations(arrays)
	if c.err == nil && c.work.RecordsSteps() {
		record(c, body, scalars, slices.Clone(arrays))
	} else if c.next() {
		run(c, body, &scalars)
	}
	return c.End()
}

func run[P any](c *Call, body func(*Call, P), scalars *P) {
	defer c.failOnPanic()
	body(c, *scalars)
}

// record makes a graph on the CPU repeat the call. It stands apart so that only its own copy of the scalars moves to the heap.
//
//go:noinline
func record[P any](c *Call, body func(*Call, P), scalars P, arrays []DeviceArray) {
	k := c.kernel
	c.work.RecordStep(func(ctx context.Context, s *engine.Stream) error {
		return Into(ctx, (*rt.Stream)(s), k, body, scalars, arrays...)
	})
	clear(c.results) // End will not see them
	c.ran, c.results = true, c.results[:0]
}
