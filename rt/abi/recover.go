package abi

import (
	"fmt"
	"path"
	"runtime"
	"strings"

	"github.com/gpugen/gpugen/internal/plain"
	"github.com/gpugen/gpugen/rt"
)

// Recover, when deferred, turns a panic into the call's [rt.KernelError].
func (c *Call) Recover() {
	p := recover()
	if p == nil {
		return
	}
	if abort, ok := p.(plain.Abort); ok {
		c.fail(abort.Err)
		return
	}
	var callers []uintptr
	if lazy, ok := p.(interface{ Callers() []uintptr }); ok {
		callers = lazy.Callers()
	}
	pos := userPosition(callers)
	if pos == "" {
		callers = make([]uintptr, 256)
		pos = userPosition(callers[:runtime.Callers(2, callers)])
	}
	if pos == "" {
		pos = c.kernel.Pos
	}
	message := strings.TrimPrefix(fmt.Sprint(p), "runtime error: ")
	if _, byUser := p.(string); byUser {
		message = "panic: " + message // as the compiled devices word it
	}
	c.fail(&rt.KernelError{Kernel: c.kernel.Name, Pos: pos, Message: message})
}

// userPosition returns the innermost line of the user's, or "" if the stack reaches the wrapper first.
// It goes by file, because a closure that was inlined takes the name of its caller.
func userPosition(callers []uintptr) string {
	_, thisFile, _, _ := runtime.Caller(0)
	thisFolder := path.Dir(thisFile)
	for frames, more := runtime.CallersFrames(callers), len(callers) > 0; more; {
		var f runtime.Frame
		f, more = frames.Next()
		folder, file := path.Dir(f.File), path.Base(f.File)
		ours := !strings.HasSuffix(file, "_test.go") && path.Dir(folder) == path.Dir(thisFolder)
		switch {
		case ours && folder == thisFolder, strings.HasPrefix(file, "gpugen_gen"):
			return ""
		case !ours && !isStandard(f.Function):
			return fmt.Sprintf("%s:%d", file, f.Line)
		}
	}
	return ""
}

func isStandard(function string) bool {
	for _, prefix := range []string{"runtime.", "math.", "math/bits.", "slices.", "cmp."} {
		if strings.HasPrefix(function, prefix) {
			return true
		}
	}
	return false
}
