package moves

import "github.com/gpugen/gpugen/rt/arr"

//gpugen:kernel
func order(xs arr.Vec[float32]) arr.Vec[int] { return arr.SortBy(arr.Iota(xs.Len()), xs.At) }

type placed struct {
	Value int16
	At    arr.Ix2
}

// orderCells has two fields that follow from the position, and one that does not.
//
//gpugen:kernel
func orderCells(m arr.Mat[int16]) arr.Vec[placed] {
	cells := arr.Flatten(arr.MapIndexed(m, func(at arr.Ix2, x int16) placed { return placed{x, at} }))
	return arr.SortBy(cells, func(p placed) int8 { return int8(p.Value / 4) })
}
