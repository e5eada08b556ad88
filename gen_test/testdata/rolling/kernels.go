// Package rolling tests arr.Rolling, whole and inside a row.
package rolling

import "github.com/gpugen/gpugen/rt/arr"

// A span stands for the elements from From up to To.
type span struct{ From, To int32 }

// join does not commute, and faults unless its operands are neighbours, in order and within one window.
func join(a, b span, n int) span {
	if a.To != b.From || int(b.To-a.From) > n {
		panic("not parts of one window")
	}
	return span{a.From, b.To}
}

func joined(xs arr.Vec[span], n int) arr.Vec[span] {
	return arr.Rolling(xs, n, func(a, b span) span { return join(a, b, n) })
}

//gpugen:kernel
func spans(xs arr.Vec[span], n int) arr.Vec[span] { return joined(xs, n) }

//gpugen:kernel
func sums(xs arr.Vec[float32], n int) arr.Vec[float32] { return arr.Rolling(xs, n, arr.Add) }

//gpugen:kernel
func rowSpans(m arr.Mat[span], n int) arr.Mat[span] {
	return arr.FromRows(arr.Map(arr.Rows(m), func(row arr.Vec[span]) arr.Vec[span] { return joined(row, n) }))
}

// leastPeaks has a window of another length in each row, and then one of a constant length.
//
//gpugen:kernel
func leastPeaks(m arr.Mat[int16]) arr.Vec[int16] {
	return arr.MapIndexed(arr.Rows(m), func(i int, row arr.Vec[int16]) int16 {
		return arr.Fold(arr.Rolling(arr.Rolling(row, 1+i, arr.Max), 3, arr.Add), 1000, arr.Min)
	})
}
