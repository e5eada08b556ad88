package kit

import "github.com/gpugen/gpugen/rt/arr"

// Permuted returns xs with its axes in the given order.
func Permuted[I arr.Index, T any](xs arr.Pull[I, T], order I) arr.Pull[I, T] {
	shape := arr.IndexOf[I](func(axis int) int { return arr.Axis(xs.Shape(), arr.Axis(order, axis)) })
	return arr.Backpermute(xs, shape, func(to I) I {
		return arr.IndexOf[I](func(axis int) int {
			for place := range arr.Rank[I]() {
				if arr.Axis(order, place) == axis {
					return arr.Axis(to, place)
				}
			}
			return 0
		})
	})
}

// JoinInner makes one axis of the two innermost.
func JoinInner[I arr.Above[O], O arr.Index, T any](xs arr.Pull[I, T]) arr.Pull[O, T] {
	last := arr.Rank[O]() - 1
	return arr.Reshape(xs, arr.IndexOf[O](func(axis int) int {
		if axis == last {
			return arr.Axis(xs.Shape(), last) * arr.Axis(xs.Shape(), last+1)
		}
		return arr.Axis(xs.Shape(), axis)
	}))
}
