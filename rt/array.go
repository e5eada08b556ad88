package rt

import (
	"context"
	"fmt"
	"unsafe"

	"github.com/gpugen/gpugen/internal/engine"
	"github.com/gpugen/gpugen/rt/arr"
)

// An Array is a row-major array on a device. On a GPU, each scalar field of T has a plane of its own.
//
// Free releases it. One that is forgotten is released after garbage collection, which may be much
// later, since Go does not see the device's memory.
type Array[I arr.Index, T any] engine.Typed[I, T]

// Vec is a device array of rank 1.
type Vec[T any] = Array[int, T]

// Mat is a device array of rank 2.
type Mat[T any] = Array[arr.Ix2, T]

// Cube is a device array of rank 3.
type Cube[T any] = Array[arr.Ix3, T]

func (a *Array[I, T]) core() *engine.Array { return (*engine.Typed[I, T])(a).Untyped() }

func typed[I arr.Index, T any](a *engine.Array) *Array[I, T] {
	return (*Array[I, T])(engine.Type[I, T](a))
}

// Alloc returns an array of the given shape, whose elements are zero.
func Alloc[T any, I arr.Index](s *Stream, shape I) (*Array[I, T], error) {
	a, err := alloc[T](s, engine.ShapeOfIndex(shape))
	return typed[I, T](a), err
}

func alloc[T any](s *Stream, shape engine.Shape) (a *engine.Array, err error) {
	layout, err := engine.LayoutOf[T]()
	if err == nil {
		a, err = s.core().Alloc(layout, shape)
	}
	return a, engine.Describe("allocate", err)
}

// Upload returns a device array that holds data. The slice is the caller's again on return.
func Upload[T any](s *Stream, data []T) (*Vec[T], error) {
	return UploadDense(s, arr.Dense[int, T]{Shape: len(data), Data: data})
}

// UploadDense is [Upload] at any rank.
func UploadDense[I arr.Index, T any](s *Stream, d arr.Dense[I, T]) (*Array[I, T], error) {
	a, err := upload(s, engine.ShapeOfIndex(d.Shape), d.Data)
	return typed[I, T](a), engine.Describe("upload", err)
}

func upload[T any](s *Stream, shape engine.Shape, data []T) (*engine.Array, error) {
	layout, err := engine.LayoutOf[T]()
	if err != nil {
		return nil, err
	}
	count, err := shape.Count()
	if err != nil {
		return nil, err
	}
	if count != len(data) {
		op := fmt.Sprintf("upload: the Data of an array whose Shape is %v", shape.List())
		return nil, &ShapeError{Op: op, Need: []int{count}, Have: []int{len(data)}}
	}
	return s.core().Upload(layout, shape, pointerTo(data))
}

func pointerTo[T any](data []T) unsafe.Pointer { return unsafe.Pointer(unsafe.SliceData(data)) }

// Shape returns the length of each axis. A nil array has none of any.
func (a *Array[I, T]) Shape() I { return engine.IndexOfShape[I](a.core().Shape()) }

// Len returns the number of elements. Like Shape, it waits if a queued kernel has yet to find the length.
func (a *Array[I, T]) Len() int { return a.core().Shape().Len() }

// Device returns the array's device.
func (a *Array[I, T]) Device() *Device { return (*Device)(a.core().Device()) }

// Upload overwrites the array with data, which has its Len. The slice is the caller's again on return.
func (a *Array[I, T]) Upload(s *Stream, data []T) error {
	return engine.Describe("upload", a.core().Upload(s.core(), pointerTo(data), len(data)))
}

// Download waits for the work that writes the array and returns its elements, row-major.
// If a fault has marked the array, it returns that [KernelError].
func (a *Array[I, T]) Download(ctx context.Context) ([]T, error) {
	data := []T{}
	err := a.core().Download(ctx, func(n int) (unsafe.Pointer, error) {
		region, err := engine.HostRegionToFill(a.core().Region().Layout, n)
		if err == nil && n > 0 {
			data = unsafe.Slice((*T)(region.Host), n)
		}
		return region.Host, err
	})
	if err != nil {
		return nil, engine.Describe("download", err)
	}
	return data, nil
}

// DownloadInto is Download into dst, which has the array's Len. A fault leaves dst as it was. After
// another error it may hold some of the elements, but nothing writes to it any more.
func (a *Array[I, T]) DownloadInto(ctx context.Context, dst []T) error {
	return engine.Describe("download", a.core().Download(ctx, func(n int) (unsafe.Pointer, error) {
		if n != len(dst) {
			return nil, &ShapeError{Op: "download: the slice", Need: []int{n}, Have: []int{len(dst)}}
		}
		return pointerTo(dst), nil
	}))
}

// CopyFrom overwrites the array, which is on s's device, with src, which has its shape. Within a
// device the copy is queued and may overlap. From another device it waits until it is done.
func (a *Array[I, T]) CopyFrom(ctx context.Context, s *Stream, src *Array[I, T]) error {
	return engine.Describe("copy", a.core().CopyFrom(ctx, s.core(), src.core()))
}

// Slice returns a view of lo up to hi on the outer axis. A view shares the array's memory, and ends when the array is freed.
// Bounds out of range give an array whose every use returns the error.
func (a *Array[I, T]) Slice(lo, hi int) *Array[I, T] { return typed[I, T](a.core().Slice(lo, hi)) }

// Reshape returns a view of a's elements in another shape of the same length.
func Reshape[J, I arr.Index, T any](a *Array[I, T], shape J) (*Array[J, T], error) {
	view, err := a.core().Reshape(engine.ShapeOfIndex(shape))
	return typed[J, T](view), engine.Describe("reshape", err)
}

// Free releases the array's memory once queued work is done with it, and does not wait.
// Freeing a view ends only the view. Freeing twice, or a nil array, is harmless.
func (a *Array[I, T]) Free() error { return engine.Describe("free", a.core().Free()) }
