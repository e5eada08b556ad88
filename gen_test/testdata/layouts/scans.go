package layouts

import (
	"github.com/gpugen/gpugen/rt/arr"
	"github.com/gpugen/gpugen/suites/algebra"
)

type (
	maps    = arr.Cube[algebra.Narrow]
	affines = arr.Mat[algebra.Affine]
)

//gpugen:kernel
func scanMiddle(x maps) maps { return arr.Transpose(arr.ScanL1(arr.Transpose(x), algebra.Narrow.Then)) }

//gpugen:kernel
func scanColumnsFromBelow(m affines) affines {
	return arr.Transpose(arr.ScanR(arr.Transpose(m), algebra.Seed(), algebra.Then))
}

// scanOutermost leaves the scanned axis innermost.
//
//gpugen:kernel
func scanOutermost(x tensor) (tensor, arr.Cube[int32]) {
	return arr.ScanLTotalInner(permuted(x, [4]int{2, 1, 3, 0}), 5, arr.Add)
}

// scanRowsAndTurn stores along another axis than it scans and reads.
//
//gpugen:kernel
func scanRowsAndTurn(m mat) mat {
	return arr.MapIndexed(arr.Transpose(arr.ScanL1(m, arr.Add)), func(i arr.Ix2, x int32) int32 { return x + int32(i[0]) })
}

// shareOfColumns is written as a function of each column.
//
//gpugen:kernel
func shareOfColumns(m mat) mat {
	return arr.Transpose(arr.FromRows(arr.Map(arr.Rows(arr.Transpose(m)), func(column vec) vec {
		top := arr.Fold(column, 0, arr.Max)
		return arr.Map(arr.ScanL1(column, arr.Add), func(x int32) int32 { return x - top })
	})))
}

//gpugen:kernel
func runningColumnSums(shape arr.Ix2, x float32) arr.Mat[float32] {
	return arr.Transpose(arr.ScanL1(arr.Transpose(arr.Compute(arr.Replicate(shape, x))), arr.Add))
}
