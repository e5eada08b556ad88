//go:build !android && (amd64 || arm64) && !gpugen_nocuda

package nvrtc

import (
	"errors"
	"fmt"
	"runtime"
	"sync"
	"syscall"
	"unsafe"

	"github.com/ebitengine/purego"
)

// NVRTC recurses once for each link in a chain of values, and a few thousand links overflow a thread's 8 MiB.
// Only the pages that it touches take memory.
const (
	stackBytes = 256 << 20
	guardBytes = 1 << 20
)

// A ucontext is glibc's ucontext_t, with room for the registers of either architecture.
type ucontext struct {
	_          uint64 // flags
	link       *ucontext
	stack      *byte
	_          int32 // the stack's flags
	stackBytes uintptr
	_          [8<<10 - 40]byte
}

type contextAPI struct {
	get  func(*ucontext) int32
	make func(context *ucontext, function uintptr, count int32, a, b, c uintptr)
	swap func(from, to *ucontext) int32
}

var loadContextAPI = sync.OnceValues(func() (*contextAPI, error) {
	l, a := &library{handle: purego.RTLD_DEFAULT}, new(contextAPI)
	register(l, &a.get, "getcontext")
	register(l, &a.make, "makecontext")
	register(l, &a.swap, "swapcontext")
	if len(l.missing) > 0 {
		return nil, fmt.Errorf("NVRTC needs glibc, and the C library lacks %s", l.missing[0])
	}
	return a, nil
})

// callOnLargeStack calls a C function, whose result is lost. It cannot use a new thread with a large stack:
// Go makes a callback from such a thread wait until all packages are initialised, and the caller may be one of them.
func callOnLargeStack(function, a, b, c uintptr) error {
	api, err := loadContextAPI()
	if err != nil {
		return err
	}
	memory, err := syscall.Mmap(-1, 0, stackBytes, syscall.PROT_READ|syscall.PROT_WRITE,
		syscall.MAP_PRIVATE|syscall.MAP_ANON|syscall.MAP_NORESERVE|syscall.MAP_STACK)
	if err == nil {
		defer syscall.Munmap(memory)
		err = syscall.Mprotect(memory[:guardBytes], syscall.PROT_NONE)
	}
	if err != nil {
		return fmt.Errorf("allocate a stack for NVRTC: %w", err)
	}
	top := stackBytes - 2*unsafe.Sizeof(ucontext{})
	contexts := (*[2]ucontext)(unsafe.Pointer(&memory[top]))
	caller, callee := &contexts[0], &contexts[1]

	// A context holds its thread's signal mask.
	runtime.LockOSThread()
	defer runtime.UnlockOSThread()
	if api.get(callee) == 0 {
		callee.link, callee.stack, callee.stackBytes = caller, &memory[0], top
		if api.make(callee, function, 3, a, b, c); api.swap(caller, callee) == 0 {
			return nil
		}
	}
	return errors.New("cannot switch to the stack for NVRTC")
}
