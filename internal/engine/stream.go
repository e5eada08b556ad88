package engine

import (
	"context"
	"runtime"
	"sync/atomic"
)

// A Stream is a user's queue of work. Goroutines that share one take turns, a call at a time.
type Stream struct {
	device  *Device
	turn    turn
	lane    *lane // nil on the CPU
	inbox   *inbox
	closed  atomic.Bool
	nested  bool // the lane belongs to a call or a recording that is in progress
	cleanup runtime.Cleanup

	foreign   bool       // a foreign function has it
	recording *recording // nil if the stream runs its work
}

// An inbox holds the first fault of a stream's calls that Sync has not returned yet.
type inbox struct{ fault atomic.Pointer[error] }

func (b *inbox) post(err error) { b.fault.CompareAndSwap(nil, &err) }

func (b *inbox) take() error {
	if err := b.fault.Swap(nil); err != nil {
		return *err
	}
	return nil
}

// NewStream returns a stream with no work on it.
func (d *Device) NewStream() (*Stream, error) {
	if err := d.enter(); err != nil {
		return nil, err
	}
	defer d.gate.leave()
	s := &Stream{device: d, turn: newTurn(), inbox: new(inbox)}
	var err error
	if s.lane, err = d.backend.borrowLane(d); err != nil {
		return nil, err
	}
	if s.lane != nil {
		s.cleanup = runtime.AddCleanup(s, d.lanes.park, s.lane)
	}
	return s, nil
}

func (d *Device) nestedStream(l *lane, box *inbox, r *recording) *Stream {
	if box == nil {
		box = new(inbox)
	}
	return &Stream{device: d, turn: newTurn(), lane: l, inbox: box, nested: true, recording: r}
}

// Device returns the stream's device, or nil for a nil stream.
func (s *Stream) Device() *Device {
	if s == nil {
		return nil
	}
	return s.device
}

// Close ends the stream without waiting: queued work still runs.
func (s *Stream) Close() {
	if s.Device() == nil {
		return
	}
	if !s.turn.join() {
		s.turn.wait(nil)
	}
	defer s.turn.pass()
	if s.closed.Swap(true) || s.nested || s.lane == nil {
		return
	}
	s.cleanup.Stop()
	s.device.lanes.park(s.lane)
}

// Sync waits for the stream's work, and returns the first fault since the last Sync.
func (s *Stream) Sync(ctx context.Context) error {
	var w Work
	if err := w.Begin(ctx, s); err != nil {
		return err
	}
	if err := w.End(w.Settle()); err != nil {
		return err
	}
	return s.inbox.take()
}
