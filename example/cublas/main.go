// Cublas runs one layer of a neural network, with cuBLAS's SGEMM between two generated kernels.
//
// Usage:
//
//	cublas [-samples n] [-pixels n] [-outputs n]
//
// On a GPU it needs cuBLAS 12, or 13 with a driver for CUDA 13; on the CPU a Go loop multiplies.
// GPUGEN_TRACE=1 shows the steps.
package main

import (
	"context"
	"errors"
	"flag"
	"fmt"
	"io"
	"log"
	"math/rand/v2"
	"os"

	"github.com/gpugen/gpugen/rt"
	"github.com/gpugen/gpugen/rt/arr"
)

const maxSize = 16384

func main() {
	log.SetFlags(0)
	log.SetPrefix("cublas: ")
	samples := flag.Int("samples", 256, "images in the batch")
	pixels := flag.Int("pixels", 784, "pixels in an image")
	outputs := flag.Int("outputs", 128, "neurons in the layer")
	flag.Parse()
	if flag.NArg() > 0 {
		log.Fatalf("unexpected argument %q", flag.Arg(0))
	}
	if err := errors.Join(run(context.Background(), os.Stdout, *samples, *pixels, *outputs), closeCUBLAS()); err != nil {
		log.Fatal(err)
	}
}

func run(ctx context.Context, report io.Writer, samples, pixels, outputs int) error {
	if min(samples, pixels, outputs) < 1 || max(samples, pixels, outputs) > maxSize {
		return fmt.Errorf("-samples, -pixels and -outputs must each be from 1 to %d", maxSize)
	}
	device, err := rt.Default()
	if err != nil {
		return err
	}
	images, weights, bias := randomInputs(samples, pixels, outputs)
	activations, err := Layer(ctx, images, weights, bias)
	if err != nil {
		return err
	}
	firing := 0
	for _, activation := range activations.Data {
		if activation > 0 {
			firing++
		}
	}
	_, err = fmt.Fprintf(report, "%d of %d activations are positive, on %v\n", firing, len(activations.Data), device)
	return err
}

// randomInputs makes weights that are small whole numbers, so that every device's sums are exact.
func randomInputs(samples, pixels, outputs int) (arr.Dense[arr.Ix2, uint8], arr.Dense[arr.Ix2, float32], []float32) {
	random := rand.New(rand.NewPCG(1, 2))
	pixel := func() uint8 { return uint8(random.Uint32()) }
	weight := func() float32 { return float32(random.IntN(7) - 3) }
	return randomMatrix(samples, pixels, pixel), randomMatrix(pixels, outputs, weight), randomMatrix(1, outputs, weight).Data
}

func randomMatrix[T any](rows, columns int, next func() T) arr.Dense[arr.Ix2, T] {
	data := make([]T, rows*columns)
	for i := range data {
		data[i] = next()
	}
	return arr.Dense[arr.Ix2, T]{Shape: arr.Ix2{rows, columns}, Data: data}
}
