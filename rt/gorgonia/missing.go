package gorgonia

// This file binds what cu lacks: stream-ordered allocation, pinned memory, function attributes, cooperative launches and graphs.

/*
#cgo LDFLAGS: -lcuda
#cgo linux CFLAGS: -I/usr/local/cuda/include
#include <cuda.h>

static CUresult create_pool(CUmemoryPool* pool, int device) {
	CUmemPoolProps props = {.allocType = CU_MEM_ALLOCATION_TYPE_PINNED, .location = {CU_MEM_LOCATION_TYPE_DEVICE, device}};
	return cuMemPoolCreate(pool, &props);
}

static CUresult launch_cooperative(CUfunction f, int blocks, int threads, int shared, CUstream s, uint64_t* words, int count) {
	void* parameters[count];
	for (int i = 0; i < count; i++) parameters[i] = words + i;
	return cuLaunchCooperativeKernel(f, blocks, 1, 1, threads, 1, 1, shared, s, parameters);
}

typedef struct { CUcontext context; CUresult result; } current_t;

static current_t current_context(void) {
	current_t c;
	c.result = cuCtxGetCurrent(&c.context);
	return c;
}
*/
import "C"

import (
	"errors"
	"math"
	"unsafe"

	"gorgonia.org/cu"

	"github.com/gpugen/gpugen/internal/driver"
)

const (
	maxSharedPerBlockOptin cu.DeviceAttribute = C.CU_DEVICE_ATTRIBUTE_MAX_SHARED_MEMORY_PER_BLOCK_OPTIN
	memoryPoolsSupported   cu.DeviceAttribute = C.CU_DEVICE_ATTRIBUTE_MEMORY_POOLS_SUPPORTED
)

type memoryPool = C.CUmemoryPool

func check(call string, result C.CUresult) error { return failure(call, int(result)) }

// bound calls one function of the driver API in the device's context.
func (d *device) bound(call string, f func() C.CUresult) error {
	return d.Bind(func() error { return check(call, f()) })
}

// currentContext stands in for cu.CurrentContext, whose allocation every launch would pay for.
func currentContext() (cu.CUContext, error) {
	c := C.current_context()
	return object[cu.CUContext](uintptr(unsafe.Pointer(c.context))), check("cuCtxGetCurrent", c.result)
}

func cStream(s driver.Stream) C.CUstream { return *(*C.CUstream)(unsafe.Pointer(&s)) }

func cGraph(g driver.Graph) C.CUgraphExec { return *(*C.CUgraphExec)(unsafe.Pointer(&g)) }

func describeResult(code int) (name, detail string) {
	var cName, cDetail *C.char
	if C.cuGetErrorName(C.CUresult(code), &cName) != 0 || C.cuGetErrorString(C.CUresult(code), &cDetail) != 0 {
		return "unknown error", ""
	}
	return C.GoString(cName), C.GoString(cDetail)
}

// createPool makes a pool that keeps what is freed, since mapping memory again takes milliseconds.
func (d *device) createPool() error {
	if d.info.LacksPools {
		return nil
	}
	var pool memoryPool
	if err := check("cuMemPoolCreate", C.create_pool(&pool, C.int(d.handle))); err != nil {
		return err
	}
	d.pool = pool
	threshold := uint64(math.MaxUint64)
	return check("cuMemPoolSetAttribute", C.cuMemPoolSetAttribute(pool, C.CU_MEMPOOL_ATTR_RELEASE_THRESHOLD, unsafe.Pointer(&threshold)))
}

func (d *device) destroyPool() error {
	if d.pool == nil {
		return nil
	}
	err := check("cuMemPoolDestroy", C.cuMemPoolDestroy(d.pool))
	if err == nil {
		d.pool = nil
	}
	return err
}

func (d *device) poolUsage() (reserved, used uint64, err error) {
	if d.info.LacksPools {
		return 0, 0, nil
	}
	err = errors.Join(
		check("cuMemPoolGetAttribute", C.cuMemPoolGetAttribute(d.pool, C.CU_MEMPOOL_ATTR_RESERVED_MEM_CURRENT, unsafe.Pointer(&reserved))),
		check("cuMemPoolGetAttribute", C.cuMemPoolGetAttribute(d.pool, C.CU_MEMPOOL_ATTR_USED_MEM_CURRENT, unsafe.Pointer(&used))),
	)
	return reserved, used, err
}

func (d *device) Alloc(s driver.Stream, bytes int) (uint64, error) {
	var ptr C.CUdeviceptr
	err := d.bound("cuMemAllocFromPoolAsync", func() C.CUresult {
		return C.cuMemAllocFromPoolAsync(&ptr, C.size_t(bytes), d.pool, cStream(s))
	})
	return uint64(ptr), err
}

func (d *device) Free(s driver.Stream, ptr uint64) error {
	return d.bound("cuMemFreeAsync", func() C.CUresult { return C.cuMemFreeAsync(C.CUdeviceptr(ptr), cStream(s)) })
}

func (d *device) Trim(streams []driver.Stream) error {
	for _, s := range streams {
		if err := d.call("cuStreamSynchronize", object[cu.Stream](s).Synchronize); err != nil {
			return err
		}
	}
	return d.bound("cuMemPoolTrimTo", func() C.CUresult { return C.cuMemPoolTrimTo(d.pool, 0) })
}

func (d *device) AllocPinned(bytes int) (p unsafe.Pointer, err error) {
	err = d.bound("cuMemHostAlloc", func() C.CUresult { return C.cuMemHostAlloc(&p, C.size_t(bytes), C.CU_MEMHOSTALLOC_PORTABLE) })
	return p, err
}

func (d *device) AllowShared(f driver.Function, bytes int) error {
	function := *(*C.CUfunction)(unsafe.Pointer(&f))
	return d.bound("cuFuncSetAttribute", func() C.CUresult {
		return C.cuFuncSetAttribute(function, C.CU_FUNC_ATTRIBUTE_MAX_DYNAMIC_SHARED_SIZE_BYTES, C.int(bytes))
	})
}

func (d *device) LaunchCooperative(s driver.Stream, f driver.Function, blocks, threads, shared int, words []uint64) error {
	function := *(*C.CUfunction)(unsafe.Pointer(&f))
	return d.bound("cuLaunchCooperativeKernel", func() C.CUresult {
		return C.launch_cooperative(function, C.int(blocks), C.int(threads), C.int(shared), cStream(s), (*C.uint64_t)(unsafe.SliceData(words)), C.int(len(words)))
	})
}

func (d *device) BeginCapture(s driver.Stream) error {
	return d.bound("cuStreamBeginCapture", func() C.CUresult {
		return C.cuStreamBeginCapture(cStream(s), C.CU_STREAM_CAPTURE_MODE_RELAXED)
	})
}

func (d *device) EndCapture(s driver.Stream, old driver.Graph) (driver.Graph, error) {
	var template C.CUgraph
	graph := cGraph(old)
	err := d.Bind(func() error {
		if err := check("cuStreamEndCapture", C.cuStreamEndCapture(cStream(s), &template)); err != nil {
			return err
		}
		var err error
		var why C.CUgraphExecUpdateResultInfo
		if old == 0 || C.cuGraphExecUpdate_v2(graph, template, &why) != C.CUDA_SUCCESS {
			err = check("cuGraphInstantiate", C.cuGraphInstantiateWithFlags(&graph, template, 0))
		}
		return errors.Join(err, check("cuGraphDestroy", C.cuGraphDestroy(template)))
	})
	return driver.Graph(unsafe.Pointer(graph)), err
}

func (d *device) LaunchGraph(s driver.Stream, g driver.Graph) error {
	return d.bound("cuGraphLaunch", func() C.CUresult { return C.cuGraphLaunch(cGraph(g), cStream(s)) })
}

func (d *device) DestroyGraph(g driver.Graph) error {
	return d.bound("cuGraphExecDestroy", func() C.CUresult { return C.cuGraphExecDestroy(cGraph(g)) })
}

// copyRows stands in for cu.Memcpy2DAsync, which panics unless both sides are CUDA arrays.
func copyRows(s driver.Stream, dst, src driver.Rows, bytes, rows int) (refused bool, err error) {
	result := C.cuMemcpy2DAsync(&C.CUDA_MEMCPY2D{
		WidthInBytes: C.size_t(bytes), Height: C.size_t(rows),
		dstMemoryType: C.CU_MEMORYTYPE_DEVICE, dstDevice: C.CUdeviceptr(dst.Ptr), dstPitch: C.size_t(dst.Pitch),
		srcMemoryType: C.CU_MEMORYTYPE_DEVICE, srcDevice: C.CUdeviceptr(src.Ptr), srcPitch: C.size_t(src.Pitch),
	}, cStream(s))
	return result == C.CUDA_ERROR_INVALID_VALUE, check("cuMemcpy2DAsync", result)
}
