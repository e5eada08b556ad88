package rt

import (
	"github.com/gpugen/gpugen/internal/engine"
	"github.com/gpugen/gpugen/rt/arr"
)

// Columns holds a *[Vec] for each field of a struct, by the field's name.
type Columns map[string]interface {
	Shape() int
	core() *engine.Array
}

// FromColumns returns a new vector of the struct T, whose fields come from columns. These have the fields'
// types and one length, and are on the device of s. It queues a copy of each, and does not wait.
func FromColumns[T any](s *Stream, columns Columns) (*Vec[T], error) {
	arrays := map[string]*engine.Array{}
	for name, column := range columns {
		if arrays[name] = nil; column != nil {
			arrays[name] = column.core()
		}
	}
	var a *engine.Array
	layout, err := engine.LayoutOf[T]()
	if err == nil {
		a, err = s.core().FromColumns(layout, arrays)
	}
	return typed[int, T](a), engine.Describe("join columns", err)
}

// Column returns a new array with one field, of type F, of each struct in a. It queues a copy, and does not wait.
func Column[F any, I arr.Index, T any](s *Stream, a *Array[I, T], field string) (*Array[I, F], error) {
	var column *engine.Array
	layout, err := engine.LayoutOf[F]()
	if err == nil {
		column, err = s.core().Column(a.core(), field, layout)
	}
	return typed[I, F](column), engine.Describe("take a column", err)
}
