package engine

import (
	"context"
	"slices"
	"sync"
	"sync/atomic"

	"github.com/gpugen/gpugen/internal/driver"
)

// A lane is a driver stream with a clock. Queueing work costs one tick of the clock and no driver
// call; an event is recorded only when something has to wait. Lanes last as long as their device
// and are lent to streams and calls, so a point on a lane never dangles.
type lane struct {
	device   *Device
	id       int
	handle   driver.Stream
	issued   atomic.Uint64 // ticks queued
	finished atomic.Uint64 // ticks known to be done
	followed atomic.Bool   // another lane has had to wait for more of its work than it needed

	mu      sync.Mutex
	markers [32]marker // a ring: losing an old one only makes a wait longer
	next    int

	// The rest belongs to whoever borrowed the lane.
	awaited   []uint64 // by lane id: the tick that this lane already waits for
	spare     []block
	counters  uint64
	pending   []*outcome
	readback  *readback
	recording *recording
}

// A marker is an event that stands for a lane's work up to a tick.
type marker struct {
	event driver.Event
	tick  uint64
}

// A point is a lane's work up to a tick.
type point struct {
	lane *lane
	tick uint64
}

// now returns a point after everything queued on l so far.
func (l *lane) now() point { return point{l, l.issued.Add(1)} }

// reached reports whether p is known to be done, without asking the driver.
func (p point) reached() bool { return p.tick == 0 || p.tick <= p.lane.finished.Load() }

func (l *lane) reach(tick uint64) {
	for {
		known := l.finished.Load()
		if tick <= known || l.finished.CompareAndSwap(known, tick) {
			return
		}
	}
}

// marker returns the earliest marker at or after p, recording one if there is none.
func (p point) marker() (marker, error) {
	l := p.lane
	l.mu.Lock()
	defer l.mu.Unlock()
	var best marker
	for _, m := range l.markers {
		if m.tick >= p.tick && (best.tick == 0 || m.tick < best.tick) {
			best = m
		}
	}
	if best.tick != 0 {
		return best, nil
	}
	m := &l.markers[l.next]
	if m.event == 0 {
		event, err := l.device.gpu.NewEvent(false)
		if err != nil {
			return marker{}, err
		}
		m.event = event
	}
	tick := l.issued.Load()
	if err := l.device.gpu.Record(l.handle, m.event); err != nil {
		return marker{}, err
	}
	m.tick = tick
	l.next = (l.next + 1) % len(l.markers)
	return *m, nil
}

// poll reports whether p is done.
func (p point) poll() (bool, error) {
	if p.reached() {
		return true, nil
	}
	m, err := p.marker()
	if err != nil {
		return false, err
	}
	done, err := p.lane.device.gpu.Done(m.event)
	if done && err == nil {
		p.lane.reach(m.tick)
		return true, nil
	}
	return false, err
}

// await makes later work on l wait for p.
func (l *lane) await(p point) error {
	id := p.lane.id
	if p.lane == l || p.reached() || id < len(l.awaited) && p.tick <= l.awaited[id] {
		return nil
	}
	m, err := p.marker()
	if err != nil {
		return err
	}
	if err := l.device.gpu.Await(l.handle, m.event); err != nil {
		return err
	}
	if m.tick > p.tick {
		p.lane.followed.Store(true)
	}
	for len(l.awaited) <= id {
		l.awaited = append(l.awaited, 0)
	}
	l.awaited[id] = m.tick
	return nil
}

// lanePool holds a device's lanes.
type lanePool struct {
	mu     sync.Mutex
	all    []*lane
	parked []*lane
}

// maxBusyParked bounds the lanes that sit out because a cancelled call left work on them.
const maxBusyParked = 128

func (d *Device) newLane() (*lane, error) {
	handle, err := d.gpu.NewStream()
	if err != nil {
		return nil, err
	}
	d.lanes.mu.Lock()
	defer d.lanes.mu.Unlock()
	l := &lane{device: d, id: len(d.lanes.all), handle: handle}
	d.lanes.all = append(d.lanes.all, l)
	return l, nil
}

// borrowLane returns a lane that nobody else uses and, within reason, that has no work left on it.
func (gpuBackend) borrowLane(d *Device) (*lane, error) {
	if l, err := d.lanes.takeIdle(); l != nil || err != nil {
		return l, err
	}
	return d.newLane()
}

func (p *lanePool) takeIdle() (*lane, error) {
	p.mu.Lock()
	defer p.mu.Unlock()
	for i, l := range slices.Backward(p.parked) {
		idle, err := point{l, l.issued.Load()}.poll()
		if err != nil {
			return nil, err
		}
		if idle || i == 0 && len(p.parked) >= maxBusyParked {
			p.parked = slices.Delete(p.parked, i, i+1)
			return l, nil
		}
	}
	return nil, nil
}

func (p *lanePool) park(l *lane) {
	p.mu.Lock()
	defer p.mu.Unlock()
	p.parked = append(p.parked, l)
}

func (p *lanePool) list() []*lane {
	p.mu.Lock()
	defer p.mu.Unlock()
	return slices.Clone(p.all)
}

func (p *lanePool) forget() {
	p.mu.Lock()
	defer p.mu.Unlock()
	p.all, p.parked = nil, nil
}

// drain waits for the work now queued on every lane.
func (d *Device) drain(ctx context.Context) error {
	for _, l := range d.lanes.list() {
		if err := l.now().wait(ctx); err != nil {
			return err
		}
	}
	return nil
}
