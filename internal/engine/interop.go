package engine

import (
	"context"
	"slices"

	"github.com/gpugen/gpugen/internal/driver"
)

// A Use is an array that raw CUDA work reads or writes.
type Use struct {
	array *Array
	write bool
}

// NewUse returns a read of a, or a write.
func NewUse(a *Array, write bool) Use { return Use{a, write} }

// Handle returns the stream's CUstream, or 0 if it has none.
func (s *Stream) Handle() uintptr {
	if s.Device() == nil || s.lane == nil || s.closed.Load() || s.device.Closed() {
		return 0
	}
	return uintptr(s.lane.handle)
}

// Do calls f with the context current, to queue raw work on s that makes the given uses.
func (s *Stream) Do(f func(stream uintptr) error, uses []Use) error {
	return s.doRaw(uses, func(w *Work) error { return w.callRaw(f, w.lane.handle) })
}

// DoOn is Do for work on another CUstream, which it orders after s, and s after it.
func (s *Stream) DoOn(other uintptr, f func(stream uintptr) error, uses []Use) error {
	return s.doRaw(uses, func(w *Work) error {
		gpu, theirs := w.device.gpu, driver.Stream(other)
		event, err := gpu.NewEvent(false)
		if err != nil {
			return err
		}
		join := func(from, to driver.Stream) error {
			if err := gpu.Record(from, event); err != nil {
				return err
			}
			return gpu.Await(to, event)
		}
		if err = join(w.lane.handle, theirs); err == nil {
			err = first(w.callRaw(f, theirs), join(theirs, w.lane.handle))
		}
		return first(err, gpu.DestroyEvent(event))
	})
}

func (s *Stream) doRaw(uses []Use, queue func(*Work) error) error {
	var w Work
	if err := w.Begin(context.Background(), s); err != nil {
		return err
	}
	if w.lane == nil {
		return w.End(ErrNotGPU)
	}
	for _, u := range uses {
		hold := w.Read
		if u.write {
			hold = w.Write
		}
		if err := hold(u.array); err != nil {
			return w.End(err)
		}
	}
	for _, u := range uses {
		if u.write {
			w.Touch(u.array)
		}
	}
	return w.End(queue(&w))
}

func (w *Work) callRaw(f func(stream uintptr) error, on driver.Stream) error {
	if f == nil {
		return nil
	}
	return w.device.gpu.Bind(func() error { return protect(func() error { return f(uintptr(on)) }) })
}

// Foreign calls a user's device implementation with a stream whose work is in order with w's.
func (w *Work) Foreign(name, pos string, f func(context.Context, *Stream) error) error {
	var box *inbox
	if w.stream != nil {
		box = w.stream.inbox
	}
	if err := w.noteOutcomeSoFar(box); err != nil {
		return err
	}
	s := w.device.nestedStream(w.lane, box, w.recording)
	s.foreign, w.settled = true, false
	span := w.startSpan(Event{Kind: Foreign, Entry: name, Pos: pos})
	err := protect(func() error { return f(w.ctx, s) })
	s.Close()
	return span.end(first(err, w.endLoans()))
}

// noteOutcomeSoFar sets lentAfter. After a fault the launches write nothing, so what is lent must be
// marked. The work's record is still in use, so the outcome gets a copy.
func (w *Work) noteOutcomeSoFar(box *inbox) error {
	if w.lentAfter = w.parents; !w.unread {
		return nil
	}
	l := w.lane
	if err := l.boundPending(w.ctx); err != nil {
		return err
	}
	copied, err := l.takeRecord(w.ctx)
	if err != nil {
		return err
	}
	if err := w.device.gpu.Copy(l.handle, driver.Rows{Ptr: copied.ptr()}, driver.Rows{Ptr: w.record.ptr()}, recordBytes, 1); err != nil {
		w.device.faults.put(copied)
		return err
	}
	w.parents = slices.DeleteFunc(w.parents, (*outcome).clean)
	o := &outcome{parents: slices.Clone(w.parents), record: copied, explainer: w.explainer, inbox: box}
	w.device.faults.add(o)
	l.pending, w.lentAfter = append(l.pending, o), []*outcome{o}
	return nil
}

// InForeign reports whether a foreign function started the work.
func (w *Work) InForeign() bool { return w.stream != nil && w.stream.foreign }

// Lend returns an array on the work's own memory, for a foreign function to read.
func (w *Work) Lend(r Region, shape Shape) *Array {
	b := w.device.newBuffer(block{})
	b.lent = true
	if !w.Recording() {
		at := w.lane.now()
		b.uses = []use{{lane: at.lane, last: at.tick, written: at.tick}}
		for _, o := range w.lentAfter {
			b.marks = append(b.marks, mark{r.Offset, r.Offset + r.Len, o})
		}
	}
	w.lent = append(w.lent, b)
	return b.view(r, shape)
}

// endLoans makes the lent arrays unusable, and waits for any other stream that the foreign function used them on.
func (w *Work) endLoans() (err error) {
	for _, b := range w.lent {
		b.freed.Store(true)
		for _, p := range b.unfinished() {
			if !w.Recording() {
				err = first(err, w.lane.await(p))
			}
		}
	}
	w.lent = nil
	return err
}

// Adopt turns a foreign function's result into a temporary. An array that owns its memory gives it
// up; a view, or memory that someone else owns, is copied.
func (w *Work) Adopt(a *Array) (Region, error) {
	err := w.Read(a)
	if err != nil {
		return Region{}, err
	}
	r := a.region
	if w.Recording() {
		return w.Clone(r)
	}
	for _, p := range a.buffer.unfinished() {
		err = first(err, w.lane.await(p))
	}
	if err == nil {
		if b, ok := a.steal(); ok {
			w.temporaries = append(w.temporaries, b)
		} else {
			r, err = w.Clone(r)
		}
	}
	return r, first(err, w.releaseLast()) // a host loop must not gather holds
}
