//go:build linux && (amd64 || arm64) && !gpugen_nocuda

package main

import (
	"slices"
	"testing"

	"github.com/gpugen/gpugen/rt"
)

func TestAnOlderDriverIsNotOfferedCUBLAS13(t *testing.T) {
	for version, want := range map[int32]bool{12000: false, 12090: false, 13000: true} {
		if got := runnable(version); slices.Contains(got, "libcublas.so.13") != want || !slices.Contains(got, "libcublas.so.12") {
			t.Errorf("a driver of version %d is offered %v", version, got)
		}
	}
}

// With no other opening, each Close would end the context that the handle was made in.
func TestLayerRunsAfterItsDeviceIsClosed(t *testing.T) {
	images, weights, bias := randomInputs(5, 7, 3)
	for i := range 4 {
		device, err := rt.Default()
		must(t, err)
		got, err := Layer(t.Context(), images, weights, bias)
		must(t, err)
		checkLayer(t, got.Data, images, weights.Data, bias)
		must(t, device.Close())
		if i%2 == 1 {
			must(t, closeCUBLAS())
		}
	}
}
