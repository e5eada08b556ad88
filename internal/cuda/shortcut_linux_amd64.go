//go:build !android && !gpugen_nocuda

package cuda

import (
	"unsafe"

	"github.com/gpugen/gpugen/internal/driver"
)

// A shortcut is the argument of a C function that checks the context and launches. Two calls
// through purego would be a third of what the host pays for a small wrapper.
type shortcut struct {
	getCurrent, launchKernel, context uintptr

	stream                  driver.Stream
	function                driver.Function
	blocks, threads, shared int
	words                   *uint64
	count                   int
}

const (
	maxShortcutWords = 64
	notCurrent       = -1 // no CUresult is negative
)

// shortcutAddress is that of the function in shortcut_linux_amd64.s.
var shortcutAddress uintptr

// The runtime promises this function to purego, which makes it work without cgo. The argument may
// be on the stack, which does not move during a call that never comes back into Go.
//
//go:linkname cgocall runtime.cgocall
//go:noescape
func cgocall(function uintptr, argument unsafe.Pointer) int32

// Launch takes the shortcut if the thread already has the context. One call cannot change threads, so it locks none.
func (d *device) Launch(s driver.Stream, f driver.Function, blocks, threads, shared int, words []uint64) error {
	if len(words) <= maxShortcutWords {
		var call shortcut // a literal would be built apart and then copied
		call.getCurrent, call.launchKernel, call.context = cuCtxGetCurrent.address, cuLaunchKernel.address, d.context
		call.stream, call.function, call.blocks, call.threads, call.shared = s, f, blocks, threads, shared
		call.words, call.count = unsafe.SliceData(words), len(words)
		if code := int(cgocall(shortcutAddress, unsafe.Pointer(&call))); code != notCurrent {
			return cuLaunchKernel.check(code)
		}
	}
	return d.launchBound(s, f, blocks, threads, shared, words)
}
