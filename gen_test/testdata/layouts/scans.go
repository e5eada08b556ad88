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

// scanPlanes scans along the outermost axis, by way of a matrix.
//
//gpugen:kernel
func scanPlanes(x arr.Cube[int32]) arr.Cube[int32] {
	s := x.Shape()
	return arr.Reshape(arr.Transpose(arr.ScanL1(arr.Transpose(arr.Reshape(x, arr.Ix2{s[0], s[1] * s[2]})), arr.Add)), s)
}

// centreMiddle subtracts the sums along the middle axis, of an array whose shape is an argument.
//
//gpugen:kernel
func centreMiddle(xs vec, shape arr.Ix3) arr.Cube[int32] {
	turned := arr.Transpose(arr.Reshape(xs, shape))
	rows := arr.Rows(arr.Reshape(turned, arr.Ix2{shape[0] * shape[2], shape[1]}))
	return arr.Transpose(arr.Reshape(arr.FromRows(arr.Map(rows, func(row vec) vec {
		total := arr.Sum(row)
		return arr.Map(row, func(x int32) int32 { return x - total })
	})), turned.Shape()))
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
