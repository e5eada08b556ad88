// Package plain lets the runtime end a kernel that runs as plain Go, where no context or error can pass,
// and lets its lazy arrays remember their elements.
//
// Every operation of package arr that computes takes its memory from [Make] or [Append]. They panic
// with an [Abort] if there is no room, or if the call that the goroutine is running has been cancelled.
package plain

import (
	"unsafe"

	"github.com/gpugen/gpugen/internal/hostmemory"
)

// An Abort is a panic that is no fault of the kernel's. The wrapper returns Err.
type Abort struct{ Err error }

func (a Abort) Error() string { return a.Err.Error() }
func (a Abort) Unwrap() error { return a.Err }

// Make returns count zeroed elements.
func Make[T any](count int) []T {
	admit[T](count)
	return make([]T, count)
}

// Append appends x to data.
func Append[T any](data []T, x T) []T {
	if len(data) == cap(data) {
		// While append copies, the old elements and the new room both exist.
		admit[T](2*len(data) + len(data)/4)
	}
	return append(data, x)
}

func admit[T any](count int) {
	var element *T
	err := interruption()
	if err == nil && count > 0 {
		err = hostmemory.Check(count, int(unsafe.Sizeof(*element)))
	}
	if err != nil {
		panic(Abort{err})
	}
}
