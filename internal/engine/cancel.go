package engine

import (
	"context"
	"slices"
	"sync"
	"sync/atomic"
	"unsafe"
)

// cancelledSite is what a fault record holds for a site once a kernel has found its call cancelled.
const cancelledSite = 1<<32 - 1

const flagsPerPage = 256

// A cancelFlag is a word of host memory that long loops on a GPU poll. Setting it takes no driver
// call, which could queue behind the very kernel that is to stop.
type cancelFlag struct {
	word    *atomic.Uint32
	address uint64
	busy    point // until which a kernel may still read it
}

type flagPool struct {
	mu   sync.Mutex
	idle []cancelFlag
}

// takeFlag returns a flag that is clear, and that no kernel reads.
func (d *Device) takeFlag() (cancelFlag, error) {
	p := &d.flags
	p.mu.Lock()
	defer p.mu.Unlock()
	at := slices.IndexFunc(p.idle, func(f cancelFlag) bool { return f.busy.reached() })
	if at < 0 {
		const flagBytes = 4
		host, address, err := d.gpu.AllocMapped(flagsPerPage * flagBytes)
		if err != nil {
			return cancelFlag{}, err
		}
		at = len(p.idle)
		for i := range flagsPerPage {
			p.idle = append(p.idle, cancelFlag{word: (*atomic.Uint32)(unsafe.Add(host, i*flagBytes)), address: address + uint64(i*flagBytes)})
		}
	}
	f, last := p.idle[at], len(p.idle)-1
	p.idle[at], p.idle = p.idle[last], p.idle[:last]
	f.word.Store(0)
	return f, nil
}

func (p *flagPool) put(f cancelFlag) {
	p.mu.Lock()
	defer p.mu.Unlock()
	p.idle = append(p.idle, f)
}

// CancelFlag returns the device address of a word that is set once nobody waits for the work. It returns 0
// if the context cannot be cancelled, and for work on a stream, which later calls build on.
func (w *Work) CancelFlag() (uint64, error) {
	if w.stream != nil || w.flag.word != nil || w.ctx.Done() == nil {
		return w.flag.address, nil
	}
	f, err := w.device.takeFlag()
	if err != nil {
		return 0, err
	}
	w.flag, w.unwatch = f, Watch(w.ctx, func() { f.word.Store(1) })
	return f.address, nil
}

// releaseFlag ends what a failed work has queued, which lasts until end.
func (w *Work) releaseFlag(failed bool, end point) {
	if w.unwatch(); failed {
		w.flag.word.Store(1)
	}
	w.flag.busy = end
	w.device.flags.put(w.flag)
}

// Watch calls f once ctx is cancelled. When stop returns, f has returned or will never be called.
func Watch(ctx context.Context, f func()) (stop func()) {
	var called sync.WaitGroup
	called.Add(1)
	forget := context.AfterFunc(ctx, func() {
		defer called.Done()
		f()
	})
	return func() {
		if !forget() {
			called.Wait()
		}
	}
}
