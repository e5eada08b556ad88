//go:build !android && (amd64 || arm64) && !gpugen_nocuda

package cuda

import (
	"fmt"
	"path"
	"runtime"
	"strings"

	"github.com/ebitengine/purego"
)

const libraryName = "libcuda.so.1"

func openLibrary(name string) (uintptr, error) {
	// The loader keeps its last error for each thread, and purego asks for it in a second call.
	runtime.LockOSThread()
	defer runtime.UnlockOSThread()
	handle, err := purego.Dlopen(name, purego.RTLD_NOW|purego.RTLD_LOCAL)
	if err == nil {
		return handle, nil
	}
	// The loader names the file that it could not load, which may be one that the driver needs.
	file, cause, _ := strings.Cut(err.Error(), ": ")
	if file == name && strings.HasPrefix(cause, "cannot open shared object file") || path.Base(file) == path.Base(name) && isEmpty(file) {
		err = fmt.Errorf("%w: %w", errAbsent, err)
	}
	return 0, err
}

func findSymbol(library uintptr, name string) (uintptr, error) { return purego.Dlsym(library, name) }
