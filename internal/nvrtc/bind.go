//go:build (linux || windows) && !android && (amd64 || arm64) && !gpugen_nocuda

package nvrtc

import (
	"fmt"

	"github.com/ebitengine/purego"
)

// errUnsupported is nil where libraries can be loaded.
var errUnsupported error

func bind(path string) (*api, error) {
	handle, err := openLibrary(path)
	if err != nil {
		return nil, err
	}
	l, a := &library{handle: handle}, new(api)
	register(l, &a.version, "nvrtcVersion")
	register(l, &a.errorString, "nvrtcGetErrorString")
	register(l, &a.numSupportedArchs, "nvrtcGetNumSupportedArchs")
	register(l, &a.supportedArchs, "nvrtcGetSupportedArchs")
	register(l, &a.createProgram, "nvrtcCreateProgram")
	a.compileProgram = l.address("nvrtcCompileProgram")
	register(l, &a.destroyProgram, "nvrtcDestroyProgram")
	registerOutput(l, &a.ptx, "nvrtcGetPTX")
	registerOutput(l, &a.cubin, "nvrtcGetCUBIN")
	registerOutput(l, &a.log, "nvrtcGetProgramLog")
	if len(l.missing) > 0 {
		return nil, fmt.Errorf("the library is not NVRTC %d.0 or newer: it lacks %s", oldestMajor, l.missing[0])
	}
	return a, nil
}

func preload(path string) error {
	_, err := openLibrary(path)
	return err
}

type library struct {
	handle  uintptr
	missing []string
}

func (l *library) address(name string) uintptr {
	address, err := findSymbol(l.handle, name)
	if err != nil {
		l.missing = append(l.missing, name)
		return 0
	}
	return address
}

func register[F any](l *library, function *F, name string) {
	if address := l.address(name); address != 0 {
		purego.RegisterFunc(function, address)
	}
}

func registerOutput(l *library, o *output, name string) {
	register(l, &o.size, name+"Size")
	register(l, &o.read, name)
}
