package emulator

import (
	"errors"
	"fmt"
	"unsafe"

	"github.com/gpugen/gpugen/internal/driver"
)

const (
	memoryBytes = 1 << 30
	// maxFreeing bounds the host memory that queued releases hold on to.
	maxFreeing = memoryBytes / 4
)

var errNoBytes = errors.New("emulator: the size must be positive")

func (d *device) Alloc(on driver.Stream, bytes int) (uint64, error) {
	world.Lock()
	defer world.Unlock()
	if err := d.queue(on, func() {}); err != nil {
		return 0, err
	}
	return d.allocate(bytes)
}

func (d *device) AllocPlain(bytes int) (uint64, error) {
	world.Lock()
	defer world.Unlock()
	return d.allocate(bytes)
}

// FreePlain does not wait as CUDA's does, so that work which still uses the memory shows.
func (d *device) FreePlain(ptr uint64) error {
	world.Lock()
	defer world.Unlock()
	d.do("free", request{verb: verbRelease, operands: [4]uint64{ptr}})
	d.allocated -= d.allocations[ptr]
	delete(d.allocations, ptr)
	return d.lost
}

func (d *device) allocate(bytes int) (uint64, error) {
	if bytes <= 0 {
		return 0, errNoBytes
	}
	if d.freeing > maxFreeing {
		d.drain()
	}
	var ptr uint64
	if bytes <= memoryBytes-d.allocated {
		ptr = d.do("allocation", request{verb: verbAllocate, operands: [4]uint64{uint64(bytes)}})
	}
	if d.lost != nil {
		return 0, d.lost
	}
	if ptr == 0 {
		return 0, fmt.Errorf("emulator: allocating %d bytes: %w", bytes, driver.ErrOutOfMemory)
	}
	d.allocations[ptr] = bytes
	d.allocated += bytes
	return ptr, nil
}

func (d *device) Free(s driver.Stream, ptr uint64) error {
	world.Lock()
	defer world.Unlock()
	bytes, ok := d.allocations[ptr]
	if !ok {
		return fmt.Errorf("emulator: free of %#x, which is not allocated", ptr)
	}
	err := d.queue(s, func() {
		d.do("free", request{verb: verbRelease, operands: [4]uint64{ptr}})
		d.freeing -= bytes
	})
	if err != nil && err != d.lost {
		return err
	}
	delete(d.allocations, ptr)
	d.allocated -= bytes
	d.freeing += bytes
	return err
}

// Trim has nothing to do: freed memory is never kept.
func (d *device) Trim([]driver.Stream) error { return nil }

func (d *device) Usage() (driver.Usage, error) {
	world.Lock()
	defer world.Unlock()
	allocated := uint64(d.allocated)
	return driver.Usage{Total: memoryBytes, Available: memoryBytes - allocated, Allocated: allocated}, nil
}

func (d *device) Upload(s driver.Stream, dst uint64, src unsafe.Pointer, bytes int) error {
	return d.transfer(s, "upload", src, bytes, func(host []byte) request {
		return request{verb: verbWrite, operands: [4]uint64{dst}, send: host}
	})
}

func (d *device) Download(s driver.Stream, dst unsafe.Pointer, src uint64, bytes int) error {
	return d.transfer(s, "download", dst, bytes, func(host []byte) request {
		return request{verb: verbRead, operands: [4]uint64{src, uint64(bytes)}, receive: host}
	})
}

func (d *device) transfer(s driver.Stream, what string, host unsafe.Pointer, bytes int, with func([]byte) request) error {
	world.Lock()
	defer world.Unlock()
	if bytes <= 0 {
		return errNoBytes
	}
	pinned := findPinned(host, bytes)
	if pinned == nil {
		return fmt.Errorf("emulator: %s of %d bytes that are not all pinned", what, bytes)
	}
	return d.queue(s, func() {
		if !pinned.freed {
			d.do(what, with(unsafe.Slice((*byte)(host), bytes)))
		} else if d.lost == nil {
			d.lost = fmt.Errorf("emulator: %s: its pinned memory was freed: %w", what, driver.ErrContextLost)
		}
	})
}

func (d *device) Copy(s driver.Stream, dst, src driver.Rows, bytes, rows int) error {
	world.Lock()
	defer world.Unlock()
	if bytes <= 0 || rows <= 0 {
		return errNoBytes
	}
	if rows > 1 && min(dst.Pitch, src.Pitch) < bytes {
		return fmt.Errorf("emulator: pitches %d and %d for rows of %d bytes", dst.Pitch, src.Pitch, bytes)
	}
	return d.queueOrCapture(s, func() {
		for row := range rows {
			to, from := dst.Ptr+uint64(row*dst.Pitch), src.Ptr+uint64(row*src.Pitch)
			d.do("copy", request{verb: verbCopy, operands: [4]uint64{to, from, uint64(bytes)}})
		}
	})
}

func (d *device) CopyPeer(s driver.Stream, dst uint64, from driver.Device, src uint64, bytes int) error {
	world.Lock()
	defer world.Unlock()
	peer, ok := from.(*device)
	if !ok {
		return errors.New("emulator: copy from a device of another driver")
	}
	if bytes <= 0 {
		return errNoBytes
	}
	return d.queue(s, func() {
		data := make([]byte, bytes)
		peer.do("copy to a peer", request{verb: verbRead, operands: [4]uint64{src, uint64(bytes)}, receive: data})
		if d.lost == nil && peer.lost != nil {
			d.lost = fmt.Errorf("copy from a peer: %w", peer.lost)
		}
		d.do("copy from a peer", request{verb: verbWrite, operands: [4]uint64{dst}, send: data})
	})
}

func (d *device) Zero(s driver.Stream, ptr uint64, bytes int) error {
	world.Lock()
	defer world.Unlock()
	if bytes <= 0 {
		return errNoBytes
	}
	return d.queueOrCapture(s, func() {
		d.do("zero", request{verb: verbZero, operands: [4]uint64{ptr, uint64(bytes)}})
	})
}
