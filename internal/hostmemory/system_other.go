//go:build !linux

package hostmemory

import "runtime"

// systemMemory returns a bound that stops absurd sizes, where the real one is not known.
func systemMemory() uint64 {
	if runtime.GOARCH == "wasm" {
		return 4 << 30
	}
	return 1 << 40
}
