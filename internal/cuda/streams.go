//go:build (linux || windows) && !android && (amd64 || arm64) && !gpugen_nocuda

package cuda

import (
	"errors"
	"time"
	"unsafe"

	"github.com/gpugen/gpugen/internal/driver"
)

func (d *device) NewStream() (s driver.Stream, err error) {
	err = d.call(cuStreamCreate, uintptr(unsafe.Pointer(&s)), streamNonBlocking)
	return s, err
}

func (d *device) DestroyStream(s driver.Stream) error { return d.call(cuStreamDestroy, uintptr(s)) }

func (d *device) NewEvent(timed bool) (e driver.Event, err error) {
	var flags uintptr
	if !timed {
		flags = eventDisableTiming | eventBlockingSync // the runtime has polled before it calls Wait
	}
	err = d.call(cuEventCreate, uintptr(unsafe.Pointer(&e)), flags)
	return e, err
}

func (d *device) DestroyEvent(e driver.Event) error { return d.call(cuEventDestroy, uintptr(e)) }

func (d *device) Record(s driver.Stream, e driver.Event) error {
	return d.call(cuEventRecord, uintptr(e), uintptr(s))
}

func (d *device) Await(s driver.Stream, e driver.Event) error {
	return d.call(cuStreamWaitEvent, uintptr(s), uintptr(e), 0)
}

func (d *device) Done(e driver.Event) (bool, error) {
	displaced, err := d.enter()
	defer leave(displaced)
	if err != nil {
		return false, err
	}
	code := cuEventQuery.raw(uintptr(e))
	if code == errorNotReady {
		return false, nil
	}
	return code == 0, cuEventQuery.check(code)
}

func (d *device) Wait(e driver.Event) error { return d.call(cuEventSynchronize, uintptr(e)) }

func (d *device) Elapsed(start, end driver.Event) (time.Duration, error) {
	var milliseconds float32
	err := d.call(cuEventElapsedTime, uintptr(unsafe.Pointer(&milliseconds)), uintptr(start), uintptr(end))
	return time.Duration(float64(milliseconds) * float64(time.Millisecond)), err
}

// BeginCapture uses the relaxed mode, the only one in which another thread may end the capture.
func (d *device) BeginCapture(s driver.Stream) error {
	return d.call(cuStreamBeginCapture, uintptr(s), streamCaptureModeRelaxed)
}

// updateResult is room for a CUgraphExecUpdateResultInfo, which says why a graph could not be updated.
type updateResult [3]uint64

func (d *device) EndCapture(s driver.Stream, old driver.Graph) (g driver.Graph, err error) {
	var template uintptr
	if err := d.call(cuStreamEndCapture, uintptr(s), uintptr(unsafe.Pointer(&template))); err != nil {
		return 0, err
	}
	var why updateResult
	if g = old; old == 0 || d.call(cuGraphExecUpdate, uintptr(old), template, uintptr(unsafe.Pointer(&why))) != nil {
		err = d.call(cuGraphInstantiate, uintptr(unsafe.Pointer(&g)), template, 0)
	}
	return g, errors.Join(err, d.call(cuGraphDestroy, template))
}

func (d *device) LaunchGraph(s driver.Stream, g driver.Graph) error {
	return d.call(cuGraphLaunch, uintptr(g), uintptr(s))
}

func (d *device) DestroyGraph(g driver.Graph) error { return d.call(cuGraphExecDestroy, uintptr(g)) }
