package arr

import "github.com/gpugen/gpugen/internal/plain"

// Dense is an array in host memory, row-major. Data has one element for each index of Shape.
type Dense[I Index, T any] struct {
	Shape I
	Data  []T
}

// Pull views d without copying it. It panics if Data does not match Shape.
func (d Dense[I, T]) Pull() Pull[I, T] {
	shape, data := validShape(d.Shape), d.Data
	if len(data) != size(shape) {
		fail("dense array has %d elements, but its shape needs %d", len(data), size(shape))
	}
	return delay(shape, func(i I) T { return data[flatten(i, shape)] })
}

// Dense computes every element into new memory. It is for use outside kernels.
func (p Pull[I, T]) Dense() Dense[I, T] {
	data := plain.Make[T](p.Len())
	for k := range data {
		data[k] = p.get(unflatten(k, p.shape))
	}
	return Dense[I, T]{p.shape, data}
}

// FromSlice views data without copying it. In a kernel, data must not change while the view is in use.
func FromSlice[T any](data []T) Vec[T] {
	return delay(len(data), func(i int) T { return data[i] })
}
