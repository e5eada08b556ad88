// Spmv multiplies a sparse matrix by the vector 1, 2, 3, ... with a segmented fold.
//
// Usage:
//
//	spmv [-o product.mtx] [matrix.mtx]
//
// The matrix is a Matrix Market file in coordinate form: real, integer or
// pattern; general, symmetric or skew-symmetric. Without one, spmv makes up a
// tridiagonal matrix.
package main

import (
	"bytes"
	"context"
	"flag"
	"fmt"
	"io"
	"log"
	"math"
	"os"
	"time"

	"github.com/gpugen/gpugen/example/internal/output"
	"github.com/gpugen/gpugen/rt"
)

func main() {
	log.SetFlags(0)
	log.SetPrefix("spmv: ")
	path := flag.String("o", "", "write the whole product to this Matrix Market `file`")
	flag.Parse()
	if flag.NArg() > 1 {
		log.Fatal("usage: spmv [-o product.mtx] [matrix.mtx]")
	}
	if err := run(context.Background(), os.Stdout, flag.Arg(0), *path); err != nil {
		log.Fatal(err)
	}
}

func run(ctx context.Context, report io.Writer, input, path string) error {
	if err := output.Check(path, input, ".mtx", ".mm", ".txt"); err != nil {
		return err
	}
	device, err := rt.Default()
	if err != nil {
		return err
	}
	m, err := load(input)
	if err != nil {
		return err
	}
	x := make([]float64, m.columns)
	for i := range x {
		x[i] = float64(i + 1)
	}

	start := time.Now()
	product, err := Multiply(ctx, m.rowStarts, m.entries, x)
	if err != nil {
		return err
	}
	elapsed := time.Since(start)

	fmt.Fprintf(report, "device:  %s\n", device.Name())
	fmt.Fprintf(report, "matrix:  %d x %d, %d entries\n", m.rows, m.columns, len(m.entries))
	fmt.Fprintf(report, "product: %s\n", summary(product))
	fmt.Fprintf(report, "time:    %v, with loading the kernel and copying\n", elapsed.Round(time.Microsecond))
	if path == "" {
		return nil
	}
	return writeVector(path, product)
}

func load(input string) (matrix, error) {
	if input == "" {
		return secondDifference(100000), nil
	}
	file, err := os.Open(input)
	if err != nil {
		return matrix{}, err
	}
	defer file.Close()
	return readMarket(input, file)
}

func summary(vector []float64) string {
	const shown = 3 // at each end
	var norm float64
	for _, v := range vector {
		norm = math.Hypot(norm, v)
	}
	if len(vector) <= 2*shown {
		return fmt.Sprintf("%.6g, norm %.6g", vector, norm)
	}
	return fmt.Sprintf("%.6g ... %.6g, norm %.6g", vector[:shown], vector[len(vector)-shown:], norm)
}

func writeVector(path string, vector []float64) error {
	var file bytes.Buffer
	fmt.Fprintf(&file, "%%%%MatrixMarket matrix array real general\n%d 1\n", len(vector))
	for _, v := range vector {
		fmt.Fprintln(&file, v)
	}
	return output.Write(path, file.Bytes())
}
