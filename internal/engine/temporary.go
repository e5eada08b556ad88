package engine

import (
	"context"
	"slices"
)

// counterBytes is the size of the zeroed memory that each lane keeps for its kernels.
const counterBytes = 4096

// Alloc returns device memory that lasts until Release or End. No bytes give address 0.
func (w *Work) Alloc(bytes int) (uint64, error) {
	if bytes == 0 {
		return 0, nil
	}
	w.settled = false
	b, err := w.lane.alloc(w.ctx, bytes)
	if err != nil {
		return 0, err
	}
	w.temporaries = append(w.temporaries, b)
	return b.ptr, nil
}

// AllocRegion is Alloc for count elements. On the CPU, they are in Go's heap.
func (w *Work) AllocRegion(layout *Layout, count int) (Region, error) {
	if w.lane == nil {
		return HostRegion(layout, count)
	}
	stride, _, err := Planes(count, layout.Bytes)
	if err != nil {
		return Region{}, err
	}
	// The last plane ends with its elements, so that a memory checker sees a small overrun.
	base, err := w.Alloc(roundUp(layout.extent(stride, count), 8))
	return Region{Layout: layout, Base: base, Stride: stride, Len: count}, err
}

// Release ends a temporary: work queued from now on may reuse its memory.
func (w *Work) Release(ptr uint64) error {
	if b, ok := w.takeTemporary(ptr); ok {
		return w.lane.recycle(b)
	}
	return nil
}

func (w *Work) takeTemporary(ptr uint64) (block, bool) {
	for i, b := range slices.Backward(w.temporaries) {
		if b.ptr == ptr {
			w.temporaries = slices.Delete(w.temporaries, i, i+1)
			return b, true
		}
	}
	return block{}, false
}

// TemporaryBytes returns the size of the temporary that starts at ptr, or 0 if there is none.
func (w *Work) TemporaryBytes(ptr uint64) int {
	if i := slices.IndexFunc(w.temporaries, func(b block) bool { return b.ptr == ptr }); i >= 0 {
		return w.temporaries[i].bytes
	}
	return 0
}

// Own turns a temporary into an array that outlives the work, as one of its results.
func (w *Work) Own(r Region, shape Shape) *Array {
	if w.Recording() {
		b, _ := w.takeTemporary(r.Base)
		return w.recording.bufferAt(b.ptr).view(r, shape)
	}
	return w.ownBuffer(r.Base, r.Offset, r.Offset+r.Len).array(r, shape)
}

// ownBuffer makes a buffer of the temporary at ptr, of which the work has written elements lo up to hi.
func (w *Work) ownBuffer(ptr uint64, lo, hi int) *buffer {
	block, _ := w.takeTemporary(ptr)
	b := w.device.newBuffer(block)
	w.accesses = append(w.accesses, access{b, lo, hi, writing})
	w.holdNext(b.storage, writing)
	return b
}

// Counters returns the lane's counters, which are zero whenever no kernel is running on it.
func (w *Work) Counters() (uint64, error) {
	l := w.lane
	if l.counters != 0 {
		return l.counters, nil
	}
	if l.recording != nil {
		return l.recording.allocCounters()
	}
	ptr, err := w.Alloc(counterBytes)
	if err == nil {
		err = w.Zero(ptr, counterBytes)
	}
	if err != nil {
		return 0, err
	}
	w.takeTemporary(ptr)
	l.counters = ptr
	return ptr, nil
}

// Zero queues the clearing of device memory.
func (w *Work) Zero(ptr uint64, bytes int) error {
	if bytes == 0 {
		return nil
	}
	w.settled = false
	return w.device.gpu.Zero(w.lane.handle, ptr, bytes)
}

// Alloc returns an array with unspecified contents, for use on any stream of s's device.
func (s *Stream) Alloc(layout *Layout, shape Shape) (*Array, error) {
	return s.newArray(layout, shape, func(*Work, Region) error { return nil })
}

// newArray allocates an array and fills it.
func (s *Stream) newArray(layout *Layout, shape Shape, fill func(*Work, Region) error) (*Array, error) {
	count, err := shape.Count()
	if err != nil {
		return nil, err
	}
	var w Work
	if err := w.Begin(context.Background(), s); err != nil {
		return nil, err
	}
	var a *Array
	r, err := w.AllocRegion(layout, count)
	if err == nil {
		err = fill(&w, r)
	}
	if err == nil {
		a = w.Own(r, shape)
	}
	if err := w.End(err); err != nil {
		return nil, first(err, a.Free())
	}
	return a, nil
}
