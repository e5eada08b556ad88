package engine

import (
	"errors"
	"slices"
	"sync"
	"unsafe"

	"github.com/gpugen/gpugen/internal/driver"
	"github.com/gpugen/gpugen/internal/hostmemory"
)

// Pinned is host memory that the device copies to and from without staging.
type Pinned struct {
	device *Device
	ptr    unsafe.Pointer
	bytes  int
}

// pinnedSet holds a device's live Pinned memory. The user has slices of it, so closing the device
// must not unmap it: the driver stays open until the last is freed.
type pinnedSet struct {
	mu      sync.Mutex
	live    []*Pinned
	closing bool
	closed  bool
}

// AllocPinned returns count zeroed elements. On the CPU they are ordinary memory.
func (d *Device) AllocPinned(layout *Layout, count int) (*Pinned, error) {
	if _, _, err := Planes(count, layout.Size); err != nil {
		return nil, err
	}
	if err := d.enter(); err != nil {
		return nil, err
	}
	defer d.gate.leave()
	p := &Pinned{device: d, bytes: count * layout.Size}
	b := d.backend
	if p.bytes == 0 {
		b = cpuBackend{}
	}
	if err := b.allocPinned(p, layout, count); err != nil {
		return nil, err
	}
	return p, nil
}

func (gpuBackend) allocPinned(p *Pinned, layout *Layout, count int) error {
	d := p.device
	err := hostmemory.Check(count, layout.Size)
	if err == nil {
		p.ptr, err = d.gpu.Device.AllocPinned(p.bytes)
	}
	if err != nil {
		return err
	}
	clear(bytesAt(p.ptr, p.bytes))
	d.pinned.mu.Lock()
	defer d.pinned.mu.Unlock()
	d.pinned.live = append(d.pinned.live, p)
	return nil
}

// Pointer returns the start of the memory.
func (p *Pinned) Pointer() unsafe.Pointer { return p.ptr }

// Free releases the memory. No copy outlives the call that asked for it, so it need not wait.
func (p *Pinned) Free() error {
	set := &p.device.pinned
	set.mu.Lock()
	defer set.mu.Unlock()
	i := slices.Index(set.live, p)
	if i < 0 {
		return nil
	}
	raw := p.device.gpu.Device
	if err := raw.FreePinned(p.ptr); err != nil && !errors.Is(err, driver.ErrContextLost) {
		return err
	}
	set.live = slices.Delete(set.live, i, i+1)
	return set.closeIfDue(raw)
}

func (s *pinnedSet) contains(ptr unsafe.Pointer, bytes int) bool {
	s.mu.Lock()
	defer s.mu.Unlock()
	return slices.ContainsFunc(s.live, func(p *Pinned) bool {
		return uintptr(p.ptr) <= uintptr(ptr) && uintptr(ptr)+uintptr(bytes) <= uintptr(p.ptr)+uintptr(p.bytes)
	})
}

func (s *pinnedSet) closeDriverWhenEmpty(raw driver.Device) error {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.closing = true
	return s.closeIfDue(raw)
}

func (s *pinnedSet) closeIfDue(raw driver.Device) error {
	if !s.closing || s.closed || len(s.live) > 0 {
		return nil
	}
	err := raw.Close()
	s.closed = err == nil
	return err
}
