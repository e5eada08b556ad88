//go:build (amd64 || arm64) && !gpugen_nocuda

package nvrtc

import "syscall"

func openLibrary(path string) (uintptr, error) {
	handle, err := syscall.LoadLibrary(path)
	return uintptr(handle), err
}

func findSymbol(handle uintptr, name string) (uintptr, error) {
	return syscall.GetProcAddress(syscall.Handle(handle), name)
}

// callOnLargeStack makes do with the thread's own stack: a fiber's function takes only one argument.
func callOnLargeStack(function, a, b, c uintptr) error {
	syscall.SyscallN(function, a, b, c)
	return nil
}
