package rt

import (
	"github.com/gpugen/gpugen/internal/driver"
	"github.com/gpugen/gpugen/internal/engine"
)

// KernelError is a fault in a kernel: something that panics in plain Go. The device stays usable.
// Its fields are Kernel, the Go function's name; Pos, as "file.go:12"; and Message.
type KernelError = engine.KernelError

// ShapeError says that an array or a slice does not have the shape that an operation needs.
// Its fields are Op, which says what was wrong, and the shapes Need and Have, as []int.
type ShapeError = engine.ShapeError

// Errors to test for with [errors.Is].
var (
	// ErrOutOfMemory comes after the runtime has reclaimed what it can. The device stays usable.
	ErrOutOfMemory = driver.ErrOutOfMemory
	// ErrContextLost says that a hardware fault, the display's watchdog or other CUDA code has killed the CUDA context.
	// Every later call on that GPU fails, until the process restarts.
	ErrContextLost = driver.ErrContextLost
	// ErrClosed is the use of a closed device or stream.
	ErrClosed = engine.ErrClosed
	// ErrFreed is the use of a freed array or graph.
	ErrFreed = engine.ErrFreed
	// ErrNotGPU is a request for a raw CUDA object on the CPU.
	ErrNotGPU = engine.ErrNotGPU
)
