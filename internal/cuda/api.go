//go:build (linux || windows) && !android && (amd64 || arm64) && !gpugen_nocuda

package cuda

import (
	"errors"
	"fmt"
	"os"
	"sync"
	"unsafe"

	"github.com/ebitengine/purego"

	"github.com/gpugen/gpugen/internal/driver"
)

// errAbsent is a machine without the driver or without a GPU, as opposed to one where they fail.
var errAbsent = errors.New("there is no NVIDIA driver or GPU")

// oldestDriver is the first CUDA release that loads the generated PTX. It has every symbol below.
const oldestDriver = "12.0 (driver 525)"

// A proc is one function of the driver API.
type proc struct {
	symbol  string
	address uintptr
}

// The symbols carry the version that cuda.h selects: the bare names of most are older functions
// with 32-bit sizes.
var (
	cuInit                    = required("cuInit")
	cuDriverGetVersion        = required("cuDriverGetVersion")
	cuGetErrorName            = required("cuGetErrorName")
	cuGetErrorString          = required("cuGetErrorString")
	cuDeviceGetCount          = required("cuDeviceGetCount")
	cuDeviceGet               = required("cuDeviceGet")
	cuDeviceGetName           = required("cuDeviceGetName")
	cuDeviceGetAttribute      = required("cuDeviceGetAttribute")
	cuDevicePrimaryCtxRetain  = required("cuDevicePrimaryCtxRetain")
	cuDevicePrimaryCtxRelease = required("cuDevicePrimaryCtxRelease_v2")
	cuCtxGetCurrent           = required("cuCtxGetCurrent")
	cuCtxSetCurrent           = required("cuCtxSetCurrent")

	cuStreamCreate       = required("cuStreamCreate")
	cuStreamDestroy      = required("cuStreamDestroy_v2")
	cuStreamWaitEvent    = required("cuStreamWaitEvent")
	cuStreamSynchronize  = required("cuStreamSynchronize")
	cuStreamBeginCapture = required("cuStreamBeginCapture_v2")
	cuStreamEndCapture   = required("cuStreamEndCapture")
	cuEventCreate        = required("cuEventCreate")
	cuEventDestroy       = required("cuEventDestroy_v2")
	cuEventRecord        = required("cuEventRecord")
	cuEventQuery         = required("cuEventQuery")
	cuEventSynchronize   = required("cuEventSynchronize")
	cuEventElapsedTime   = required("cuEventElapsedTime")
	cuGraphInstantiate   = required("cuGraphInstantiateWithFlags")
	cuGraphDestroy       = required("cuGraphDestroy")
	cuGraphLaunch        = required("cuGraphLaunch")
	cuGraphExecUpdate    = required("cuGraphExecUpdate_v2")
	cuGraphExecDestroy   = required("cuGraphExecDestroy")

	cuMemGetInfo            = required("cuMemGetInfo_v2")
	cuMemAlloc              = required("cuMemAlloc_v2")
	cuMemFree               = required("cuMemFree_v2")
	cuMemPoolCreate         = required("cuMemPoolCreate")
	cuMemPoolDestroy        = required("cuMemPoolDestroy")
	cuMemPoolSetAttribute   = required("cuMemPoolSetAttribute")
	cuMemPoolGetAttribute   = required("cuMemPoolGetAttribute")
	cuMemPoolTrimTo         = required("cuMemPoolTrimTo")
	cuMemAllocFromPoolAsync = required("cuMemAllocFromPoolAsync")
	cuMemFreeAsync          = required("cuMemFreeAsync")
	cuMemHostAlloc          = required("cuMemHostAlloc")
	cuMemFreeHost           = required("cuMemFreeHost")
	cuMemcpyHtoDAsync       = required("cuMemcpyHtoDAsync_v2")
	cuMemcpyDtoHAsync       = required("cuMemcpyDtoHAsync_v2")
	cuMemcpyDtoDAsync       = required("cuMemcpyDtoDAsync_v2")
	cuMemcpy2DAsync         = required("cuMemcpy2DAsync_v2")
	cuMemcpyPeerAsync       = required("cuMemcpyPeerAsync")
	cuMemsetD8Async         = required("cuMemsetD8Async")

	cuModuleLoadDataEx  = required("cuModuleLoadDataEx")
	cuModuleUnload      = required("cuModuleUnload")
	cuModuleGetFunction = required("cuModuleGetFunction")
	cuFuncGetAttribute  = required("cuFuncGetAttribute")
	cuFuncSetAttribute  = required("cuFuncSetAttribute")
	cuOccupancy         = required("cuOccupancyMaxActiveBlocksPerMultiprocessor")
	cuLaunchKernel      = required("cuLaunchKernel")
	cuLaunchCooperative = required("cuLaunchCooperativeKernel")
)

// procs are the functions that a driver must have.
var procs []*proc

func required(symbol string) *proc {
	p := &proc{symbol: symbol}
	procs = append(procs, p)
	return p
}

// Constants of cuda.h, named as there without the prefix.
const (
	errorInvalidValue = 1
	errorStubLibrary  = 34
	errorNoDevice     = 100
	errorNotReady     = 600

	deviceAttributeMaxPitch                     = 11
	deviceAttributeMultiprocessorCount          = 16
	deviceAttributeComputeCapabilityMajor       = 75
	deviceAttributeComputeCapabilityMinor       = 76
	deviceAttributeMaxSharedMemoryPerBlockOptin = 97
	deviceAttributeMemoryPoolsSupported         = 115

	streamNonBlocking        = 1
	streamCaptureModeRelaxed = 2
	eventBlockingSync        = 1
	eventDisableTiming       = 2

	memAllocationTypePinned       = 1
	memLocationTypeDevice         = 1
	mempoolAttrReleaseThreshold   = 4
	mempoolAttrReservedMemCurrent = 5
	mempoolAttrUsedMemCurrent     = 7
	memhostallocPortable          = 1
	memorytypeDevice              = 2

	jitErrorLogBuffer                      = 5
	jitErrorLogBufferSizeBytes             = 6
	funcAttributeMaxThreadsPerBlock        = 0
	funcAttributeSharedSizeBytes           = 1
	funcAttributeMaxDynamicSharedSizeBytes = 8
)

// start loads and initialises the driver, once.
var start = sync.OnceValue(func() error { return load(libraryName) })

// isEmpty reports whether a library is a file of no bytes. Container images keep such a one where the driver would be mounted.
func isEmpty(path string) bool {
	info, err := os.Stat(path)
	return err == nil && info.Size() == 0
}

func load(name string) error {
	library, err := openLibrary(name)
	if err != nil {
		return err
	}
	for _, p := range procs {
		if p.address, err = findSymbol(library, p.symbol); err != nil {
			return fmt.Errorf("the NVIDIA driver is too old: it lacks %s, and gpugen needs CUDA %s or later", p.symbol, oldestDriver)
		}
	}
	err = cuInit.call(0)
	if isCode(err, errorNoDevice) || isCode(err, errorStubLibrary) {
		return fmt.Errorf("%w: %w", errAbsent, err)
	}
	return err
}

// raw calls p and returns its CUresult.
//
//go:uintptrescapes
func (p *proc) raw(args ...uintptr) int {
	result, _, _ := purego.SyscallN(p.address, args...)
	return int(int32(result)) // the upper half of the register is garbage
}

// call calls a function that needs no context.
//
//go:uintptrescapes
func (p *proc) call(args ...uintptr) error { return p.check(p.raw(args...)) }

func (p *proc) check(code int) error {
	if code == 0 {
		return nil
	}
	return p.failure(code)
}

func (p *proc) failure(code int) error {
	return &driver.Error{Call: p.symbol, Code: code, Name: errorText(cuGetErrorName, code), Detail: errorText(cuGetErrorString, code)}
}

func errorText(lookup *proc, code int) string {
	var text *byte
	if lookup.raw(uintptr(code), uintptr(unsafe.Pointer(&text))) != 0 || text == nil {
		return "unknown error"
	}
	n := 0
	for *(*byte)(unsafe.Add(unsafe.Pointer(text), n)) != 0 {
		n++
	}
	return string(unsafe.Slice(text, n))
}

func isCode(err error, code int) bool {
	e, ok := err.(*driver.Error)
	return ok && e.Code == code
}
