//go:build (linux || windows) && !android && (amd64 || arm64) && !gpugen_nocuda

package cuda

import (
	"errors"
	"math"
	"structs"
	"unsafe"

	"github.com/gpugen/gpugen/internal/driver"
)

// poolProps is CUmemPoolProps.
type poolProps struct {
	_            structs.HostLayout
	allocType    int32
	_            int32 // handleTypes
	locationType int32
	locationID   int32
	_            [72]byte // must be zero
}

// copy2D is CUDA_MEMCPY2D.
type copy2D struct {
	_             structs.HostLayout
	src, dst      copySide
	width, height uintptr
}

type copySide struct {
	_          structs.HostLayout
	_, _       uintptr // x and y
	memoryType int32
	_          uintptr // host
	device     uint64
	_          uintptr // array
	pitch      uintptr
}

// createPool makes a pool that keeps what is freed. By default a pool gives it back at every wait,
// and mapping it again takes milliseconds.
func (d *device) createPool() error {
	if d.info.LacksPools {
		return nil
	}
	props := poolProps{allocType: memAllocationTypePinned, locationType: memLocationTypeDevice, locationID: d.handle}
	if err := d.call(cuMemPoolCreate, uintptr(unsafe.Pointer(&d.pool)), uintptr(unsafe.Pointer(&props))); err != nil {
		return err
	}
	threshold := uint64(math.MaxUint64)
	return d.call(cuMemPoolSetAttribute, d.pool, mempoolAttrReleaseThreshold, uintptr(unsafe.Pointer(&threshold)))
}

func (d *device) Alloc(s driver.Stream, bytes int) (ptr uint64, err error) {
	err = d.call(cuMemAllocFromPoolAsync, uintptr(unsafe.Pointer(&ptr)), uintptr(bytes), d.pool, uintptr(s))
	return ptr, err
}

func (d *device) Free(s driver.Stream, ptr uint64) error {
	return d.call(cuMemFreeAsync, uintptr(ptr), uintptr(s))
}

func (d *device) Trim(streams []driver.Stream) error {
	for _, s := range streams {
		if err := d.call(cuStreamSynchronize, uintptr(s)); err != nil {
			return err
		}
	}
	return d.call(cuMemPoolTrimTo, d.pool, 0)
}

func (d *device) Usage() (driver.Usage, error) {
	var free, total, reserved, used uint64
	err := d.call(cuMemGetInfo, uintptr(unsafe.Pointer(&free)), uintptr(unsafe.Pointer(&total)))
	if !d.info.LacksPools {
		err = errors.Join(err,
			d.call(cuMemPoolGetAttribute, d.pool, mempoolAttrReservedMemCurrent, uintptr(unsafe.Pointer(&reserved))),
			d.call(cuMemPoolGetAttribute, d.pool, mempoolAttrUsedMemCurrent, uintptr(unsafe.Pointer(&used))),
		)
	}
	return driver.Usage{Total: total, Available: free + reserved - min(used, reserved), Allocated: used}, err
}

func (d *device) AllocPlain(bytes int) (ptr uint64, err error) {
	err = d.call(cuMemAlloc, uintptr(unsafe.Pointer(&ptr)), uintptr(bytes))
	return ptr, err
}

func (d *device) FreePlain(ptr uint64) error { return d.call(cuMemFree, uintptr(ptr)) }

func (d *device) AllocPinned(bytes int) (p unsafe.Pointer, err error) {
	err = d.call(cuMemHostAlloc, uintptr(unsafe.Pointer(&p)), uintptr(bytes), memhostallocPortable)
	return p, err
}

// AllocMapped relies on unified addressing, which every 64-bit process has.
func (d *device) AllocMapped(bytes int) (unsafe.Pointer, uint64, error) {
	p, err := d.AllocPinned(bytes)
	return p, uint64(uintptr(p)), err
}

func (d *device) FreePinned(p unsafe.Pointer) error { return d.call(cuMemFreeHost, uintptr(p)) }

func (d *device) Upload(s driver.Stream, dst uint64, src unsafe.Pointer, bytes int) error {
	return d.call(cuMemcpyHtoDAsync, uintptr(dst), uintptr(src), uintptr(bytes), uintptr(s))
}

func (d *device) Download(s driver.Stream, dst unsafe.Pointer, src uint64, bytes int) error {
	return d.call(cuMemcpyDtoHAsync, uintptr(dst), uintptr(src), uintptr(bytes), uintptr(s))
}

// Copy goes row by row where the driver may refuse one call: for a pitch over the device's limit,
// and for one that cuMemAllocPitch did not choose.
func (d *device) Copy(s driver.Stream, dst, src driver.Rows, bytes, rows int) error {
	if rows > 1 && max(dst.Pitch, src.Pitch) <= d.maxPitch {
		c := copy2D{src: sideOf(src), dst: sideOf(dst), width: uintptr(bytes), height: uintptr(rows)}
		if err := d.call(cuMemcpy2DAsync, uintptr(unsafe.Pointer(&c)), uintptr(s)); !isCode(err, errorInvalidValue) {
			return err
		}
	}
	for row := range rows {
		to, from := dst.Ptr+uint64(row*dst.Pitch), src.Ptr+uint64(row*src.Pitch)
		if err := d.call(cuMemcpyDtoDAsync, uintptr(to), uintptr(from), uintptr(bytes), uintptr(s)); err != nil {
			return err
		}
	}
	return nil
}

func sideOf(r driver.Rows) copySide {
	return copySide{memoryType: memorytypeDevice, device: r.Ptr, pitch: uintptr(r.Pitch)}
}

func (d *device) CopyPeer(s driver.Stream, dst uint64, from driver.Device, src uint64, bytes int) error {
	return d.call(cuMemcpyPeerAsync, uintptr(dst), d.context, uintptr(src), from.Info().Context, uintptr(bytes), uintptr(s))
}

func (d *device) Zero(s driver.Stream, ptr uint64, bytes int) error {
	return d.call(cuMemsetD8Async, uintptr(ptr), 0, uintptr(bytes), uintptr(s))
}
