package rt

import (
	"context"

	"github.com/gpugen/gpugen/internal/engine"
)

// A Graph is a sequence of Into calls that is recorded once and replayed with one launch.
type Graph engine.Graph

// Record calls f with a stream that records instead of running, and returns the graph.
//
// f may call Into wrappers, [Array.CopyFrom] within the device and [Stream.Do]. Whatever waits for
// the device or uses host memory is an error, and so is an On wrapper. A replay uses the same arrays,
// with the contents they have then, and the scalar parameters and sizes of the recording. [Graph.Update] changes those.
func (d *Device) Record(ctx context.Context, f func(s *Stream) error) (*Graph, error) {
	g, err := d.core().Record(ctx, onCore(f))
	return (*Graph)(g), engine.Describe("record a graph", err)
}

// Update replaces the graph's calls by those that f makes, as in [Device.Record]. Use it to replay with new scalar
// parameters: where the launches differ only in their arguments and sizes, it patches the driver's graph and keeps
// the temporaries. Any other change works too, at the cost of a new recording. Replays that are queued stay as they are.
//
// Arrays that the last recording allocated are freed. After an error, Launch fails until an Update succeeds.
// f must not use the graph itself.
func (g *Graph) Update(ctx context.Context, f func(s *Stream) error) error {
	return engine.Describe("update a graph", (*engine.Graph)(g).Update(ctx, onCore(f)))
}

func onCore(f func(*Stream) error) func(*engine.Stream) error {
	if f == nil {
		return nil
	}
	return func(s *engine.Stream) error { return f((*Stream)(s)) }
}

// Launch queues one replay on s. A fault in any of its calls marks all that the graph writes.
func (g *Graph) Launch(ctx context.Context, s *Stream) error {
	return engine.Describe("launch a graph", (*engine.Graph)(g).Launch(ctx, s.core()))
}

// Free releases the graph and its temporaries once its replays are done. Freeing twice is harmless.
func (g *Graph) Free() error { return engine.Describe("free a graph", (*engine.Graph)(g).Free()) }
