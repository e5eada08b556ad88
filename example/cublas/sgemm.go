//go:build linux && (amd64 || arm64) && !gpugen_nocuda

package main

import (
	"errors"
	"fmt"
	"strings"
	"sync"

	"github.com/ebitengine/purego"

	"github.com/gpugen/gpugen/rt"
)

// cublas is the part of the library that this program uses. Each function returns a status, 0 for success.
type cublas struct {
	create    func(handle *uintptr) int32
	destroy   func(handle uintptr) int32
	setStream func(handle, stream uintptr) int32
	sgemm     func(handle uintptr, transposeA, transposeB, m, n, k int32, alpha *float32, a uint64, aStride int32,
		b uint64, bStride int32, beta *float32, c uint64, cStride int32) int32
	statusName func(status int32) string
}

// A handle belongs to a CUDA context, which ends with the last opening of its GPU. So each handle has an opening of its own.
type handle struct {
	cublas uintptr
	keeper *rt.Device
}

var handles = struct {
	sync.Mutex // a handle has one stream at a time
	byContext  map[uintptr]handle
}{byContext: map[uintptr]handle{}}

// runnable returns the releases of cuBLAS that a driver can run, newest first. Its version is 12080 for CUDA 12.8.
func runnable(driverVersion int32) []string {
	if driverVersion < 13000 {
		return []string{"libcublas.so.12"}
	}
	return []string{"libcublas.so.13", "libcublas.so.12"}
}

func openCUBLAS() (uintptr, error) {
	driver, err := purego.Dlopen("libcuda.so.1", purego.RTLD_NOW)
	if err != nil {
		return 0, err
	}
	var getVersion func(version *int32) int32
	purego.RegisterLibFunc(&getVersion, driver, "cuDriverGetVersion")
	var version int32
	if result := getVersion(&version); result != 0 {
		return 0, fmt.Errorf("cuDriverGetVersion: error %d", result)
	}
	names := runnable(version)
	for _, name := range names {
		var library uintptr
		if library, err = purego.Dlopen(name, purego.RTLD_NOW); err == nil {
			return library, nil
		}
	}
	return 0, fmt.Errorf("%w; put %s on LD_LIBRARY_PATH", err, strings.Join(names, " or "))
}

var loadCUBLAS = sync.OnceValues(func() (*cublas, error) {
	library, err := openCUBLAS()
	if err != nil {
		return nil, fmt.Errorf("%w, or set GPUGEN_DEVICE=cpu", err)
	}
	c := new(cublas)
	purego.RegisterLibFunc(&c.create, library, "cublasCreate_v2")
	purego.RegisterLibFunc(&c.destroy, library, "cublasDestroy_v2")
	purego.RegisterLibFunc(&c.setStream, library, "cublasSetStream_v2")
	purego.RegisterLibFunc(&c.sgemm, library, "cublasSgemm_v2")
	purego.RegisterLibFunc(&c.statusName, library, "cublasGetStatusName")
	return c, nil
})

// handleFor needs the lock, and the device's context to be current.
func (c *cublas) handleFor(device *rt.Device) (_ uintptr, err error) {
	h, known := handles.byContext[device.Context()]
	if known {
		return h.cublas, nil
	}
	if h.keeper, err = rt.Open(device.Name()); err != nil {
		return 0, err
	}
	if err := c.check("cublasCreate", c.create(&h.cublas)); err != nil {
		return 0, errors.Join(err, h.keeper.Close())
	}
	handles.byContext[device.Context()] = h
	return h.cublas, nil
}

// closeCUBLAS destroys each handle, and only then lets its context go.
func closeCUBLAS() (err error) {
	handles.Lock()
	defer handles.Unlock()
	for _, h := range handles.byContext {
		c, _ := loadCUBLAS() // it has made this handle
		err = errors.Join(err, h.keeper.Do(func() error { return c.check("cublasDestroy", c.destroy(h.cublas)) }), h.keeper.Close())
	}
	clear(handles.byContext)
	return err
}

// sgemm queues out = ab, for column-major matrices of m×k and k×n. The device's context must be current.
func sgemm(device *rt.Device, stream uintptr, m, n, k int32, a, b, out uint64) error {
	c, err := loadCUBLAS()
	if err != nil {
		return err
	}
	handles.Lock()
	defer handles.Unlock()
	handle, err := c.handleFor(device)
	if err != nil {
		return err
	}
	if err := c.check("cublasSetStream", c.setStream(handle, stream)); err != nil {
		return err
	}
	const asItIs = 0
	one, zero := float32(1), float32(0)
	return c.check("cublasSgemm", c.sgemm(handle, asItIs, asItIs, m, n, k, &one, a, m, b, max(k, 1), &zero, out, m))
}

func (c *cublas) check(call string, status int32) error {
	if status != 0 {
		return fmt.Errorf("%s: %s", call, c.statusName(status))
	}
	return nil
}
