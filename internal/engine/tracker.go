package engine

import (
	"cmp"
	"errors"
	"maps"
	"slices"
	"sync"
	"unsafe"

	"github.com/gpugen/gpugen/internal/driver"
)

// A tracker is a driver device that remembers what it made, so that one place can release it all.
type tracker struct {
	driver.Device
	streams     handleSet[driver.Stream]
	events      handleSet[driver.Event]
	graphs      handleSet[driver.Graph]
	modules     handleSet[driver.Module]
	allocations handleSet[uint64]
	pinned      handleSet[unsafe.Pointer]
}

func newTracker(d driver.Device) *tracker { return &tracker{Device: d} }

func (t *tracker) NewStream() (driver.Stream, error) { return t.streams.add(t.Device.NewStream()) }

func (t *tracker) DestroyStream(s driver.Stream) error {
	return t.streams.release(s, t.Device.DestroyStream)
}

func (t *tracker) NewEvent(timed bool) (driver.Event, error) {
	return t.events.add(t.Device.NewEvent(timed))
}

func (t *tracker) DestroyEvent(e driver.Event) error {
	return t.events.release(e, t.Device.DestroyEvent)
}

func (t *tracker) EndCapture(s driver.Stream, old driver.Graph) (driver.Graph, error) {
	return t.graphs.add(t.Device.EndCapture(s, old))
}

func (t *tracker) DestroyGraph(g driver.Graph) error {
	return t.graphs.release(g, t.Device.DestroyGraph)
}

func (t *tracker) LoadModule(image string) (driver.Module, error) {
	return t.modules.add(t.Device.LoadModule(image))
}

func (t *tracker) Alloc(s driver.Stream, bytes int) (uint64, error) {
	return t.allocations.add(t.Device.Alloc(s, bytes))
}

func (t *tracker) Free(s driver.Stream, ptr uint64) error {
	return t.allocations.release(ptr, func(ptr uint64) error { return t.Device.Free(s, ptr) })
}

func (t *tracker) AllocPinned(bytes int) (unsafe.Pointer, error) {
	return t.pinned.add(t.Device.AllocPinned(bytes))
}

func (t *tracker) AllocMapped(bytes int) (unsafe.Pointer, uint64, error) {
	host, address, err := t.Device.AllocMapped(bytes)
	host, err = t.pinned.add(host, err)
	return host, address, err
}

// releaseAll releases everything, on a device with no work queued. It can be retried.
func (t *tracker) releaseAll() error {
	if streams := t.streams.list(); len(streams) > 0 {
		free := func(ptr uint64) error { return t.Device.Free(streams[0], ptr) }
		if err := t.allocations.releaseAll(free); err != nil {
			return err
		}
	}
	return cmp.Or(
		t.graphs.releaseAll(t.Device.DestroyGraph),
		t.modules.releaseAll(t.Device.UnloadModule),
		t.pinned.releaseAll(t.Device.FreePinned),
		t.events.releaseAll(t.Device.DestroyEvent),
		t.streams.releaseAll(t.Device.DestroyStream),
	)
}

// A handleSet is the set of live handles of one kind.
type handleSet[H comparable] struct {
	mu   sync.Mutex
	live map[H]struct{}
}

func (set *handleSet[H]) add(h H, err error) (H, error) {
	if err == nil {
		set.mu.Lock()
		if set.live == nil {
			set.live = map[H]struct{}{}
		}
		set.live[h] = struct{}{}
		set.mu.Unlock()
	}
	return h, err
}

func (set *handleSet[H]) release(h H, destroy func(H) error) error {
	// Remove it first: once destroyed, the same handle may go to another goroutine.
	set.mu.Lock()
	delete(set.live, h)
	set.mu.Unlock()
	err := destroy(h)
	if err != nil {
		set.add(h, nil)
	}
	return err
}

func (set *handleSet[H]) list() []H {
	set.mu.Lock()
	defer set.mu.Unlock()
	return slices.Collect(maps.Keys(set.live))
}

func (set *handleSet[H]) releaseAll(destroy func(H) error) error {
	for _, h := range set.list() {
		err := set.release(h, func(h H) error {
			if err := destroy(h); !errors.Is(err, driver.ErrContextLost) {
				return err
			}
			return nil // it went with the context
		})
		if err != nil {
			return err
		}
	}
	return nil
}
