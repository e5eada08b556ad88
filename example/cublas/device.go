package main

import (
	"context"
	"errors"
	"fmt"
	"math"

	"github.com/gpugen/gpugen/rt"
	"github.com/gpugen/gpugen/rt/arr"
)

// multiplyOnDevice has the signature that an On wrapper of multiply would have. It only queues work.
func multiplyOnDevice(_ context.Context, s *rt.Stream, a, b *rt.Mat[float32]) (*rt.Mat[float32], error) {
	rows, inner, columns := a.Shape()[0], a.Shape()[1], b.Shape()[1]
	if max(rows, inner, columns) > math.MaxInt32 {
		return nil, fmt.Errorf("%v times %v is too large for cuBLAS's 32-bit sizes", a.Shape(), b.Shape())
	}
	product, err := rt.Alloc[float32](s, arr.Ix2{rows, columns})
	if err != nil || product.Len() == 0 {
		return product, err
	}
	err = s.Do(func(stream uintptr) error {
		left, errLeft := a.Ptr()
		right, errRight := b.Ptr()
		out, errOut := product.Ptr()
		if err := errors.Join(errLeft, errRight, errOut); err != nil {
			return err
		}
		// cuBLAS is column-major, so it sees each matrix transposed, and (AB)ᵀ is BᵀAᵀ.
		return sgemm(s.Device(), stream, int32(columns), int32(rows), int32(inner), right, left, out)
	}, rt.Reads(a), rt.Reads(b), rt.Writes(product))
	if err != nil {
		return nil, errors.Join(err, product.Free())
	}
	return product, nil
}
