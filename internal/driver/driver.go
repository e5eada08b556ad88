// Package driver is the one interface through which the runtime reaches a GPU.
//
// It follows the CUDA driver API, cut down to what the runtime needs. A [Device] may be called from
// any goroutine, on any thread. Calls that take a [Stream] only queue work: it runs in the order
// queued, and in no order with other streams except through events. Start reading at [Device];
// [Register] gives a driver its device name.
package driver

import (
	"time"
	"unsafe"
)

// Handles are opaque and never zero. For a CUDA driver they are the CUstream, CUevent and so on.
type (
	Stream   uintptr
	Event    uintptr
	Module   uintptr
	Function uintptr
	Graph    uintptr
)

// MaxWords is the most 8-byte arguments that a launch takes: 4096 bytes, the limit on every GPU.
const MaxWords = 512

// A Driver finds and opens devices.
type Driver interface {
	// Count returns how many devices there are: 0, and no error, on a machine without the driver.
	Count() (int, error)
	// Open opens one of them. A device may be open several times at once.
	Open(ordinal int) (Device, error)
}

// A Device is one opening of one GPU. Its owner releases everything it made before Close.
type Device interface {
	Info() Info
	// Bind calls f on a thread where the device's context is current.
	Bind(f func() error) error
	Close() error

	Streams
	Memory
	Kernels
}

// Streams orders work. A stream or an event may be destroyed while work that uses it is queued.
type Streams interface {
	// NewStream returns a stream that does not synchronise with CUDA's default stream.
	NewStream() (Stream, error)
	DestroyStream(s Stream) error

	NewEvent(timed bool) (Event, error)
	DestroyEvent(e Event) error
	// Record makes e stand for the work now queued on s.
	Record(s Stream, e Event) error
	// Await makes later work on s wait for what e stands for now; e may be recorded again at once.
	Await(s Stream, e Event) error
	// Done reports whether the work that e stands for has finished. Polling it makes progress.
	Done(e Event) (bool, error)
	// Wait blocks until the work that e stands for has finished.
	Wait(e Event) error
	// Elapsed returns the device's time between two timed events that are done.
	Elapsed(start, end Event) (time.Duration, error)

	// BeginCapture makes s collect launches, device copies and Zero calls instead of running them.
	// Other streams work as usual meanwhile.
	BeginCapture(s Stream) error
	// EndCapture returns what s collected, ready to launch. It ends the capture even if it fails.
	// If old is not zero and differs only in its arguments and sizes, EndCapture may change old and return it, which
	// is quicker. Launches of old that are queued already stay as they are.
	EndCapture(s Stream, old Graph) (Graph, error)
	LaunchGraph(s Stream, g Graph) error
	DestroyGraph(g Graph) error
}

// Memory allocates and copies. No size is zero.
type Memory interface {
	// Alloc returns uninitialised memory, aligned to 256 bytes, for work ordered after it on s.
	Alloc(s Stream, bytes int) (uint64, error)
	// Free releases memory once the work now queued on s is done. Any stream may free it.
	Free(s Stream, ptr uint64) error
	// Trim waits for the streams, then gives back to the device the memory that was freed on them.
	// CUDA's allocator counts a free as done only once its stream has been waited for: a query is not enough.
	Trim(streams []Stream) error
	Usage() (Usage, error)

	// AllocPlain and FreePlain take effect at once, and may wait for the whole device. Where
	// [Info.LacksPools] is set, [Open] makes Alloc, Free and Trim of them.
	AllocPlain(bytes int) (uint64, error)
	FreePlain(ptr uint64) error

	// AllocPinned returns page-locked host memory, outside Go's heap, that every device can copy.
	AllocPinned(bytes int) (unsafe.Pointer, error)
	// AllocMapped returns pinned memory that the host may write while kernels read it, at the given address.
	AllocMapped(bytes int) (host unsafe.Pointer, address uint64, err error)
	// FreePinned frees either kind.
	FreePinned(p unsafe.Pointer) error

	// Upload and Download take only pinned memory, and use it when the copy runs, not when called.
	Upload(s Stream, dst uint64, src unsafe.Pointer, bytes int) error
	Download(s Stream, dst unsafe.Pointer, src uint64, bytes int) error
	// Copy copies rows that do not overlap, within the device.
	Copy(s Stream, dst, src Rows, bytes, rows int) error
	// CopyPeer copies from another device of the same driver; s is a stream of this one.
	CopyPeer(s Stream, dst uint64, from Device, src uint64, bytes int) error
	Zero(s Stream, ptr uint64, bytes int) error
}

// Kernels loads and launches code.
type Kernels interface {
	// LoadModule takes PTX or a cubin or, where [Info.RunsSource] is set, a whole CUDA source file.
	LoadModule(image string) (Module, error)
	UnloadModule(m Module) error
	Function(m Module, name string) (Function, FunctionInfo, error)
	// AllowShared lets launches of f ask for that many bytes of dynamic shared memory.
	// Without it, static and dynamic shared memory together are limited to 48 KiB.
	AllowShared(f Function, bytes int) error
	// Occupancy returns how many blocks of f fit on one multiprocessor at once.
	Occupancy(f Function, threads, shared int) (int, error)
	// Launch queues f on a one-dimensional grid. It copies words before it returns.
	Launch(s Stream, f Function, blocks, threads, shared int, words []uint64) error
	// LaunchCooperative is Launch for blocks that wait for each other: they all run at once. It fails with
	// [errors.ErrUnsupported] if the device cannot promise that.
	LaunchCooperative(s Stream, f Function, blocks, threads, shared int, words []uint64) error
}

// Info is what never changes about a device.
type Info struct {
	Model             string // such as "NVIDIA H100 80GB HBM3"
	ComputeCapability int    // 90 for 9.0
	DriverVersion     int    // the newest CUDA that the driver runs: 12060 for 12.6
	Multiprocessors   int
	MaxSharedPerBlock int     // with AllowShared
	Context           uintptr // the CUcontext
	LacksPools        bool    // the driver has no stream-ordered allocation for it, as under Windows TCC and on time-sliced vGPUs
	RunsSource        bool    // LoadModule takes CUDA source, not PTX
	ChecksMemory      bool    // Alloc poisons memory, so the runtime keeps none from call to call
}

// FunctionInfo holds the limits that compiling a function gave it.
type FunctionInfo struct {
	MaxThreads   int
	StaticShared int
}

// Usage counts device memory in bytes.
type Usage struct {
	Total     uint64
	Available uint64 // what Alloc could still get, the allocator's own reserve included
	Allocated uint64 // by Alloc, and not yet freed
}

// Rows locates equally spaced runs of device memory. Pitch is ignored for a single row.
type Rows struct {
	Ptr   uint64
	Pitch int
}
