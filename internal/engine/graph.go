package engine

import (
	"context"
	"errors"
	"fmt"
	"math"
	"runtime"
	"slices"
	"sync"

	"github.com/gpugen/gpugen/internal/driver"
)

// A Graph is recorded work that one driver call replays.
type Graph struct {
	device *Device
	mu     sync.Mutex
	freed  bool

	// On the CPU there is nothing to gain, so a graph is a list of calls to make again.
	steps []Step

	handle  driver.Graph
	uses    []access
	owned   []*buffer // its temporaries, and the arrays made while it was recorded
	record  uint64    // one fault record serves all its calls
	faults  launchFaults
	cleanup runtime.Cleanup
}

// launchFaults explains a fault by the ordinal of its launch.
type launchFaults []Explainer

func (l launchFaults) Explain(r FaultRecord) error {
	ordinal := min(max(r[0]>>32, 1), uint64(len(l)))
	return l[ordinal-1].Explain(r)
}

// A recording is a graph in the making.
type recording struct {
	graph *Graph
	lane  *lane // captures; it is not among the device's lanes, since nothing may wait for it
	outer *Work // allocates outside the graph
	err   error
}

// Record calls f with a stream that records instead of running.
func (d *Device) Record(ctx context.Context, f func(*Stream) error) (*Graph, error) {
	if f == nil {
		return nil, errors.New("the function is nil")
	}
	var outer Work
	if err := outer.BeginAlone(ctx, d); err != nil {
		return nil, err
	}
	g := &Graph{device: d}
	if err := outer.End(d.backend.capture(&recording{graph: g, outer: &outer}, f)); err != nil {
		return nil, first(err, g.Free())
	}
	if g.handle != 0 {
		g.cleanup = runtime.AddCleanup(g, func(h driver.Graph) { _ = d.destroyGraph(h) }, g.handle) // Close retries
	}
	return g, nil
}

func (gpuBackend) capture(r *recording, f func(*Stream) error) error {
	g, d := r.graph, r.graph.device
	handle, err := d.gpu.NewStream()
	if err != nil {
		return err
	}
	if err = d.gpu.BeginCapture(handle); err == nil {
		r.lane = &lane{device: d, handle: handle, recording: r}
		err = r.run(f)
		graph, endErr := d.gpu.EndCapture(handle)
		if err = first(err, endErr); endErr == nil {
			g.handle = graph
		}
	}
	return first(err, d.gpu.DestroyStream(handle))
}

func (r *recording) run(f func(*Stream) error) error {
	s := r.graph.device.nestedStream(r.lane, nil, r)
	err := protect(func() error { return f(s) })
	s.Close()
	return first(err, r.err)
}

// protect returns a panic in the user's function as an error, so that locks and captures end in order.
func protect(f func() error) (err error) {
	defer func() {
		if p := recover(); p != nil {
			stack := make([]byte, 8<<10)
			err = fmt.Errorf("panic: %v\n\n%s", p, stack[:runtime.Stack(stack, false)])
		}
	}()
	return f()
}

// fail spoils the recording, even if its function ignores the error: the graph has half a call.
func (r *recording) fail(name string, err error) {
	if r.err == nil && err != nil {
		if r.err = err; name != "" {
			r.err = Describe("kernel "+name, err)
		}
	}
}

// use notes an array that each replay must hold. What the graph itself wrote is not one of its inputs.
func (r *recording) use(h access) {
	g := r.graph
	if h.buffer.lent || slices.Contains(g.owned, h.buffer) {
		return
	}
	h.hi, h.destination = h.filled(), nil
	known := slices.ContainsFunc(g.uses, func(u access) bool {
		return u.buffer == h.buffer && u.lo <= h.lo && h.hi <= u.hi && u.mode >= h.mode
	})
	if !known {
		g.uses = append(g.uses, h)
	}
}

func (r *recording) alloc(bytes int) (block, error) {
	ptr, err := r.outer.Alloc(bytes)
	if err != nil {
		return block{}, err
	}
	r.graph.owned = append(r.graph.owned, r.outer.ownBuffer(ptr, 0, math.MaxInt))
	return block{ptr, bytes}, nil
}

func (r *recording) allocApart(bytes int) (uint64, error) {
	b, err := r.alloc(bytes)
	return b.ptr, err
}

// bufferAt returns the graph's buffer at ptr, or a new one with no device memory if ptr is 0.
func (r *recording) bufferAt(ptr uint64) *buffer {
	g := r.graph
	if i := slices.IndexFunc(g.owned, func(b *buffer) bool { return b.block.ptr == ptr }); i >= 0 && ptr != 0 {
		return g.owned[i]
	}
	g.owned = append(g.owned, g.device.newBuffer(block{}))
	return g.owned[len(g.owned)-1]
}

func (r *recording) allocCounters() (uint64, error) {
	b, err := r.alloc(counterBytes)
	if err == nil {
		err = r.outer.Zero(b.ptr, b.bytes)
	}
	if err != nil {
		return 0, err
	}
	r.lane.counters = b.ptr
	return b.ptr, nil
}

func (r *recording) faultWords(faults Explainer) (ptr, ordinal uint64, err error) {
	g := r.graph
	if g.record == 0 {
		b, err := r.alloc(recordBytes)
		if err == nil {
			err = g.device.gpu.Zero(r.lane.handle, b.ptr, b.bytes)
		}
		if err != nil {
			return 0, 0, err
		}
		g.record = b.ptr
	}
	g.faults = append(g.faults, faults)
	return g.record, uint64(len(g.faults)), nil
}

// A Step is one recorded call of a graph on the CPU.
type Step func(ctx context.Context, s *Stream) error

// RecordStep adds a call to the graph that the work is recording on the CPU.
func (w *Work) RecordStep(step Step) {
	g := w.recording.graph
	g.steps = append(g.steps, step)
}

// Launch queues one replay on s.
func (g *Graph) Launch(ctx context.Context, s *Stream) error {
	if g == nil || g.device == nil {
		return errors.New("the graph is nil")
	}
	var w Work
	if err := w.Begin(ctx, s); err != nil {
		return err
	}
	// Replays share the graph's temporaries, so each must be noted on them before the next looks.
	g.mu.Lock()
	defer g.mu.Unlock()
	return w.End(g.replay(&w))
}

func (g *Graph) replay(w *Work) error {
	switch {
	case g.freed:
		return fmt.Errorf("the graph is %w", ErrFreed)
	case g.device != w.device:
		return fmt.Errorf("the graph was recorded on another device than the stream's %s", w.device.name)
	case w.Recording():
		return errors.New("a graph cannot be recorded in a graph")
	}
	return w.backend().replay(w, g)
}

func (gpuBackend) replay(w *Work, g *Graph) error {
	w.accesses = append(w.accesses, g.uses...)
	for _, b := range g.owned {
		w.accesses = append(w.accesses, access{buffer: b, hi: math.MaxInt, mode: writing})
	}
	if err := w.Hold(); err != nil {
		return err
	}
	var into uint64
	if g.record != 0 {
		var err error
		if into, _, err = w.faultWords(g.faults); err != nil {
			return err
		}
	}
	for i := range w.accesses {
		if h := &w.accesses[i]; h.mode == writing {
			h.mode = touched
		}
	}
	gpu := w.device.gpu
	span := w.startSpan(Event{Kind: Replay})
	err := span.end(gpu.LaunchGraph(w.lane.handle, g.handle))
	if err != nil || g.record == 0 {
		return err
	}
	return gpu.Copy(w.lane.handle, driver.Rows{Ptr: into}, driver.Rows{Ptr: g.record}, recordBytes, 1)
}

func (g *Graph) replaySteps(w *Work) error {
	s := w.device.nestedStream(nil, w.stream.inbox, nil)
	for _, step := range g.steps {
		if err := step(w.ctx, s); err != nil {
			return err
		}
	}
	return nil
}

// Free releases the graph and its memory once its replays are done.
func (g *Graph) Free() (err error) {
	if g == nil || g.device == nil {
		return nil
	}
	g.mu.Lock()
	defer g.mu.Unlock()
	if g.freed {
		return nil
	}
	g.freed = true
	for _, b := range g.owned {
		b.cleanup.Stop()
		err = first(err, b.free())
	}
	g.steps, g.uses, g.owned = nil, nil, nil
	if g.handle != 0 {
		g.cleanup.Stop()
		err = first(err, g.device.destroyGraph(g.handle))
	}
	return err
}

func (d *Device) destroyGraph(handle driver.Graph) error {
	if !d.gate.enter() {
		return nil
	}
	defer d.gate.leave()
	return d.gpu.DestroyGraph(handle)
}
