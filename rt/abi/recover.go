package abi

import (
	"errors"
	"fmt"
	"path"
	"runtime"
	"strings"

	"github.com/gpugen/gpugen/internal/plain"
	"github.com/gpugen/gpugen/rt"
)

// A fault is what compiled Go code panics with. failedCheck is the same without a slice, which would be built before the check.
type (
	fault struct {
		site   int
		values []int64
	}
	failedCheck struct {
		site    int
		x, y, z int64
	}
)

// errLeft never reaches the user, since a call and a task keep their first error.
var errLeft = errors.New("internal error: generated code left a call that had not failed")

// Fault returns what a body or a task panics with, to report one of its kernel's [FaultSite] rows.
func Fault(site int, values ...int64) any { return fault{site, values} }

// failOnPanic and stopOnPanic, when deferred, turn a panic into the error of the call and of its task.
func (c *Call) failOnPanic() {
	if p := recover(); p != nil {
		c.fail(c.explainPanic(p))
	}
}

func (c *Call) stopOnPanic() {
	if p := recover(); p != nil {
		c.stop(c.explainPanic(p))
	}
}

// explainPanic is called by a deferred function, while the stack of the panic is still there.
func (c *Call) explainPanic(p any) error {
	if p == any(errLeft) {
		return errLeft
	}
	switch p := p.(type) {
	case failedCheck:
		return c.kernel.fault(p.site, []int{int(p.x), int(p.y), int(p.z)})
	case fault:
		var values []int
		for _, value := range p.values {
			values = append(values, int(value))
		}
		return c.kernel.fault(p.site, values)
	case plain.Abort:
		return p.Err
	}
	var callers []uintptr
	if lazy, ok := p.(interface{ Callers() []uintptr }); ok {
		callers = lazy.Callers()
	}
	pos := userPosition(callers)
	if pos == "" {
		callers = make([]uintptr, 256)
		pos = userPosition(callers[:runtime.Callers(3, callers)])
	}
	if pos == "" {
		pos = c.kernel.Pos
	}
	message := strings.TrimPrefix(fmt.Sprint(p), "runtime error: ")
	if _, byUser := p.(string); byUser {
		message = "panic: " + message // as the compiled devices word it
	}
	return &rt.KernelError{Kernel: c.kernel.Name, Pos: pos, Message: message}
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
	for _, prefix := range []string{"runtime.", "math.", "math/bits.", "slices.", "cmp.", "sort.", "bytes.", "strings.", "encoding/binary.", "unicode/"} {
		if strings.HasPrefix(function, prefix) {
			return true
		}
	}
	return false
}
