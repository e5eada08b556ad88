package rt

import (
	"context"

	"github.com/gpugen/gpugen/internal/engine"
)

// A Scalar is one value on a device, such as the result of a fold. It is released as an [Array] is.
type Scalar[T any] engine.Typed[engine.NoIndex, T]

func (s *Scalar[T]) core() *engine.Array { return (*engine.Typed[engine.NoIndex, T])(s).Untyped() }

// AllocScalar returns a scalar whose value is zero.
func AllocScalar[T any](s *Stream) (*Scalar[T], error) {
	a, err := alloc[T](s, engine.Shape{})
	return (*Scalar[T])(engine.Type[engine.NoIndex, T](a)), err
}

// Get waits for the work that writes the scalar and returns its value.
// If a fault has marked the scalar, it returns that [KernelError].
func (s *Scalar[T]) Get(ctx context.Context) (T, error) {
	var value [1]T
	if err := typed[int, T](s.core()).DownloadInto(ctx, value[:]); err != nil {
		var zero T
		return zero, err
	}
	return value[0], nil
}

// Vec returns a view of the scalar as one element, which another kernel can read with no trip to the host.
func (s *Scalar[T]) Vec() *Vec[T] { return typed[int, T](s.core().AsVector()) }

// Free releases the scalar once queued work is done with it. Freeing twice is harmless.
func (s *Scalar[T]) Free() error { return engine.Describe("free", s.core().Free()) }
