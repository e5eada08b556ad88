//go:build !(linux && (amd64 || arm64) && !gpugen_nocuda)

package main

import (
	"errors"

	"github.com/gpugen/gpugen/rt"
)

func sgemm(device *rt.Device, stream uintptr, m, n, k int32, a, b, out uint64) error {
	return errors.New("this example loads cuBLAS only on Linux; set GPUGEN_DEVICE=cpu")
}

func closeCUBLAS() error { return nil }
