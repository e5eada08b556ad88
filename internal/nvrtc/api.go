package nvrtc

import "fmt"

type (
	status  int32   // nvrtcResult
	program uintptr // nvrtcProgram
)

const success status = 0

// api holds the functions of nvrtc.h that the package uses.
type api struct {
	version           func(major, minor *int32) status
	errorString       func(status) string
	numSupportedArchs func(count *int32) status
	supportedArchs    func(archs *int32) status
	createProgram     func(p *program, source, name string, headerCount int32, headers, headerNames **byte) status
	compileProgram    uintptr // for callOnLargeStack; takes a program, the number of options and their array
	destroyProgram    func(p *program) status
	ptx, cubin, log   output
}

// An output is the pair of functions that fetch one product of a compilation.
type output struct {
	size func(p program, size *uintptr) status
	read func(p program, data *byte) status
}

func (a *api) check(s status) error {
	if s == success {
		return nil
	}
	return fmt.Errorf("NVRTC failed with %s", a.errorString(s))
}
