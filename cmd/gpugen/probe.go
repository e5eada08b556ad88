package main

import (
	"cmp"
	"errors"
	"fmt"
	"unsafe"

	"github.com/gpugen/gpugen/internal/driver"
)

const (
	probeArchitecture = driver.OldestCapability
	probeEntry        = "gpugen_probe"
	probeThreads      = 32
	probeBytes        = 4 * probeThreads

	probeSource = `extern "C" __global__ void gpugen_probe(unsigned long long squares) {
	((unsigned*)squares)[threadIdx.x] = threadIdx.x * threadIdx.x;
}`

	// probePTX does the same as probeSource, in a version of PTX that every supported driver loads.
	probePTX = `.version 6.3
.target sm_75
.address_size 64

.visible .entry gpugen_probe(.param .u64 squares)
{
	.reg .u32 thread, square;
	.reg .u64 base, address;
	ld.param.u64 base, [squares];
	mov.u32 thread, %tid.x;
	mul.lo.u32 square, thread, thread;
	mad.wide.u32 address, thread, 4, base;
	st.u32 [address], square;
	ret;
}
`
)

// runProbe loads the test kernel, launches it and checks what it wrote.
func runProbe(device driver.Device, ptx string) (err error) {
	module, err := device.LoadModule(ptx)
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, device.UnloadModule(module)) }()
	function, _, err := device.Function(module, probeEntry)
	if err != nil {
		return err
	}
	host, err := device.AllocPinned(probeBytes)
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, device.FreePinned(host)) }()
	if err := launchProbe(device, function, host); err != nil {
		return err
	}
	for thread, got := range unsafe.Slice((*uint32)(host), probeThreads) {
		if want := uint32(thread * thread); got != want {
			return fmt.Errorf("the test kernel gave %d in place of %d", got, want)
		}
	}
	return nil
}

func launchProbe(device driver.Device, function driver.Function, host unsafe.Pointer) (err error) {
	stream, err := device.NewStream()
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, device.DestroyStream(stream)) }()
	done, err := device.NewEvent(false)
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, device.DestroyEvent(done)) }()
	squares, err := device.Alloc(stream, probeBytes)
	if err != nil {
		return err
	}
	// Each step is safe after one that failed, and the first failure is the cause.
	return cmp.Or(
		device.Launch(stream, function, 1, probeThreads, 0, []uint64{squares}),
		device.Download(stream, host, squares, probeBytes),
		device.Free(stream, squares),
		device.Record(stream, done),
		device.Wait(done),
	)
}
