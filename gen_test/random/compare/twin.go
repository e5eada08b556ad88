package compare

import (
	"errors"
	"reflect"
	"runtime"
	"strings"
)

// faultIsRequired runs a twin that is known to panic. A device must report every fault of plain Go's but
// one: plain Go runs the first piece to learn the pieces' length, where the compiler derives it.
func faultIsRequired(twin reflect.Value, args []reflect.Value) (required bool, err error) {
	defer func() {
		if recover() != nil {
			required, err = !isOnStack("arr.pieceLength["), nil
		}
	}()
	twin.Call(args)
	return false, errors.New("the reference faults, but the twin does not")
}

func isOnStack(function string) bool {
	callers := make([]uintptr, 1<<14)
	frames := runtime.CallersFrames(callers[:runtime.Callers(0, callers)])
	for more := true; more; {
		var frame runtime.Frame
		if frame, more = frames.Next(); strings.Contains(frame.Function, function) {
			return true
		}
	}
	return false
}
