//go:build (amd64 || arm64) && !gpugen_nocuda

package cuda

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"syscall"
)

// The driver installs it in the system folder. A bare name would also search the working directory.
var libraryName = filepath.Join(os.Getenv("SystemRoot"), "System32", "nvcuda.dll")

func openLibrary(name string) (uintptr, error) {
	if _, err := os.Stat(name); errors.Is(err, os.ErrNotExist) {
		return 0, fmt.Errorf("%w: %w", errAbsent, err)
	}
	if isEmpty(name) {
		return 0, fmt.Errorf("%w: %s is empty", errAbsent, name)
	}
	handle, err := syscall.LoadLibrary(name)
	return uintptr(handle), err
}

func findSymbol(library uintptr, name string) (uintptr, error) {
	return syscall.GetProcAddress(syscall.Handle(library), name)
}
