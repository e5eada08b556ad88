//go:build (linux || windows) && !android && (amd64 || arm64) && !gpugen_nocuda

package cuda

import (
	"bytes"
	"errors"
	"runtime"
	"sync"
	"unsafe"

	"github.com/gpugen/gpugen/internal/driver"
)

// A device holds a reference to a GPU's primary context, which it shares with the CUDA runtime and
// its libraries, and a memory pool of its own.
type device struct {
	handle   int32
	context  uintptr
	pool     uintptr
	info     driver.Info
	maxPitch int
}

func (cudaDriver) Count() (int, error) {
	if err := start(); errors.Is(err, errAbsent) {
		return 0, nil
	} else if err != nil {
		return 0, err
	}
	var count int32
	err := cuDeviceGetCount.call(uintptr(unsafe.Pointer(&count)))
	return int(count), err
}

func (cudaDriver) Open(ordinal int) (driver.Device, error) {
	if err := start(); err != nil {
		return nil, err
	}
	d := new(device)
	if err := cuDeviceGet.call(uintptr(unsafe.Pointer(&d.handle)), uintptr(ordinal)); err != nil {
		return nil, err
	}
	if err := d.describe(); err != nil {
		return nil, err
	}
	if err := cuDevicePrimaryCtxRetain.call(uintptr(unsafe.Pointer(&d.context)), uintptr(d.handle)); err != nil {
		return nil, err
	}
	d.info.Context = d.context
	if err := d.createPool(); err != nil {
		return nil, errors.Join(err, d.Close())
	}
	return d, nil
}

func (d *device) describe() error {
	var name [256]byte
	var version int32
	err := errors.Join(
		cuDeviceGetName.call(uintptr(unsafe.Pointer(&name)), uintptr(len(name)), uintptr(d.handle)),
		cuDriverGetVersion.call(uintptr(unsafe.Pointer(&version))),
	)
	attribute := func(which uintptr) int {
		var value int32
		if err == nil {
			err = cuDeviceGetAttribute.call(uintptr(unsafe.Pointer(&value)), which, uintptr(d.handle))
		}
		return int(value)
	}
	d.info = driver.Info{
		Model:             textOf(name[:]),
		ComputeCapability: 10*attribute(deviceAttributeComputeCapabilityMajor) + attribute(deviceAttributeComputeCapabilityMinor),
		DriverVersion:     int(version),
		Multiprocessors:   attribute(deviceAttributeMultiprocessorCount),
		MaxSharedPerBlock: attribute(deviceAttributeMaxSharedMemoryPerBlockOptin),
	}
	d.maxPitch = attribute(deviceAttributeMaxPitch)
	d.info.LacksPools = attribute(deviceAttributeMemoryPoolsSupported) == 0
	return err
}

func textOf(buffer []byte) string {
	text, _, _ := bytes.Cut(buffer, []byte{0})
	return string(bytes.TrimSpace(text))
}

func (d *device) Info() driver.Info { return d.info }

func (d *device) Close() error {
	if d.pool != 0 {
		if err := d.call(cuMemPoolDestroy, d.pool); err != nil && !errors.Is(err, driver.ErrContextLost) {
			return err
		}
		d.pool = 0
	}
	return cuDevicePrimaryCtxRelease.call(uintptr(d.handle))
}

// A contextCell takes the answer of cuCtxGetCurrent. It lives in the heap, which does not move.
type contextCell struct {
	current uintptr
	args    [1]uintptr // purego would move a fresh list to the heap at each call
}

var contextCells = sync.Pool{New: func() any {
	c := new(contextCell)
	c.args[0] = uintptr(unsafe.Pointer(&c.current))
	return c
}}

// enter locks the thread and makes the context current. It returns any other context that was,
// for leave to put back: the caller may have locked this thread for CUDA code of its own.
func (d *device) enter() (displaced uintptr, err error) {
	runtime.LockOSThread()
	cell := contextCells.Get().(*contextCell)
	err = cuCtxGetCurrent.call(cell.args[:]...)
	current := cell.current
	contextCells.Put(cell)
	if err != nil || current == d.context {
		return 0, err
	}
	return current, cuCtxSetCurrent.call(d.context)
}

func leave(displaced uintptr) {
	if displaced != 0 {
		// This fails only if the owner has destroyed that context, and then nobody needs it back.
		cuCtxSetCurrent.raw(displaced)
	}
	runtime.UnlockOSThread()
}

// call calls p in the device's context.
//
//go:uintptrescapes
func (d *device) call(p *proc, args ...uintptr) error {
	displaced, err := d.enter()
	if err == nil {
		err = p.call(args...)
	}
	leave(displaced)
	return err
}

func (d *device) Bind(f func() error) error {
	displaced, err := d.enter()
	defer leave(displaced)
	if err != nil {
		return err
	}
	return f()
}
