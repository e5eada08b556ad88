package abi

import (
	"context"
	"errors"

	"github.com/gpugen/gpugen/internal/engine"
	"github.com/gpugen/gpugen/rt"
	"github.com/gpugen/gpugen/rt/arr"
)

// A Transfer copies the arrays of a struct to a device or back. Like a [Call], it keeps its first
// error and then does nothing. [Transferred] ends it.
type Transfer struct {
	stream   *rt.Stream
	ctx      context.Context
	uploaded []DeviceArray
	err      error
}

// NewUpload starts a transfer to the device of s.
func NewUpload(s *rt.Stream) *Transfer { return &Transfer{stream: s} }

// NewDownload starts a transfer to the host.
func NewDownload(ctx context.Context) *Transfer { return &Transfer{ctx: ctx} }

// UploadSlice uploads the named field, a vector.
func UploadSlice[T any](t *Transfer, field string, data []T) *rt.Vec[T] {
	return UploadDense(t, field, arr.Dense[int, T]{Shape: len(data), Data: data})
}

// UploadDense is [UploadSlice] at any rank.
func UploadDense[I arr.Index, T any](t *Transfer, field string, d arr.Dense[I, T]) *rt.Array[I, T] {
	if t.err != nil {
		return nil
	}
	a, err := rt.UploadDense(t.stream, d)
	t.uploaded, t.err = append(t.uploaded, FromArray(a)), inField("upload", field, err)
	return a
}

// DownloadSlice downloads the named field, a vector.
func DownloadSlice[T any](t *Transfer, field string, a *rt.Vec[T]) []T {
	return DownloadDense(t, field, a).Data
}

// DownloadDense is [DownloadSlice] at any rank.
func DownloadDense[I arr.Index, T any](t *Transfer, field string, a *rt.Array[I, T]) arr.Dense[I, T] {
	if t.err != nil {
		return arr.Dense[I, T]{}
	}
	data, err := a.Download(t.ctx)
	t.err = inField("download", field, err)
	return arr.Dense[I, T]{Shape: a.Shape(), Data: data}
}

// Transferred returns the struct that t has filled. If t has failed, it frees what was uploaded.
func Transferred[T any](t *Transfer, value T) (none T, err error) {
	if t.err == nil {
		return value, nil
	}
	_ = Free(t.uploaded...) // the first error is the one to report
	return none, t.err
}

// inField adds a field's name to an error of package rt. A fault and a context's error stay as they are.
func inField(op, field string, err error) error {
	if shape, ok := err.(*rt.ShapeError); ok {
		return &rt.ShapeError{Op: field + ": " + shape.Op, Need: shape.Need, Have: shape.Have}
	}
	if cause := errors.Unwrap(err); cause != nil {
		return engine.Describe(op+" "+field, cause)
	}
	return err
}
