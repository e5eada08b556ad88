package hierarchy

import (
	"github.com/gpugen/gpugen/rt/arr"
	"github.com/gpugen/gpugen/suites/algebra"
)

// ranks would divide by zero if it saw a slot past the end of its row.
//
//gpugen:kernel
func ranks(m arr.Mat[int16]) arr.Mat[int16] {
	return arr.FromRows(arr.Map(arr.Rows(m), func(row arr.Vec[int16]) arr.Vec[int16] {
		sums := arr.ScanL1(row, arr.Add)
		return arr.Map(sums, func(sum int16) int16 { return sums.At(sums.Len()-1) / sum }) // fault: zero sum
	}))
}

// composeTwice has scans of two lengths, and folds the values of the rows.
//
//gpugen:kernel
func composeTwice(m arr.Mat[affine]) affine {
	return arr.Fold(arr.Map(arr.Rows(m), func(row arr.Vec[affine]) affine {
		twice := arr.ScanL1(arr.ScanL(row, algebra.Seed(), algebra.Then), algebra.Then)
		return algebra.Then(twice.At(row.Len()/2), twice.At(row.Len()))
	}), algebra.Seed(), algebra.Then)
}

// trim folds each row a number of times that differs from row to row, after a loop along it.
//
//gpugen:kernel
func trim(m arr.Mat[uint32]) arr.Mat[uint32] {
	return arr.FromRows(arr.Map(arr.Rows(m), func(row arr.Vec[uint32]) arr.Vec[uint32] {
		var hash uint32
		for j := range row.Len() {
			hash = hash*31 + row.At(j)
		}
		for hash%4 != 0 {
			salt := hash
			hash = arr.Fold(arr.Map(row, func(x uint32) uint32 { return x ^ salt }), 0, arr.Add)<<2 + hash%4 - 1
		}
		last := hash
		return arr.Map(row, func(x uint32) uint32 { return x - last })
	}))
}

// sumOfNext has its only folds under a branch, which guards the row that they read.
//
//gpugen:kernel
func sumOfNext(m arr.Mat[int32]) arr.Vec[int32] {
	rows := arr.Rows(m)
	return arr.Generate(rows.Len(), func(i int) int32 {
		if i%3 == 0 && i+1 < rows.Len() {
			next := rows.At(i + 1)
			top := arr.Fold1(next, arr.Max)
			return arr.Fold(arr.Map(next, func(x int32) int32 { return x - top }), 0, arr.Add)
		}
		return -1
	})
}

// lessHeader scans a few elements of each row, and then walks all of it.
//
//gpugen:kernel
func lessHeader(m arr.Mat[int32], header int) arr.Mat[int32] {
	return arr.FromRows(arr.Map(arr.Rows(m), func(row arr.Vec[int32]) arr.Vec[int32] {
		peak := arr.Fold1(arr.ScanL1(arr.Take(row, header), arr.Add), arr.Max)
		return arr.Map(row, func(x int32) int32 { return x - peak })
	}))
}

// mostAlike has a row for each pair of rows.
//
//gpugen:kernel
func mostAlike(m arr.Mat[int32]) int32 {
	rows := arr.Rows(m)
	return arr.Fold1(arr.Generate(arr.Ix2{rows.Len(), rows.Len()}, func(i arr.Ix2) int32 {
		return arr.Fold(arr.ZipWith(rows.At(i[0]), rows.At(i[1]), arr.Mul), 0, arr.Add)
	}), arr.Max)
}

// windowPeaks scans rows that overlap.
//
//gpugen:kernel
func windowPeaks(xs arr.Vec[int32], width int) arr.Vec[int32] {
	return arr.Generate(xs.Len()-width, func(i int) int32 {
		window := arr.Generate(width, func(j int) int32 { return xs.At(i + j) })
		return arr.Fold1(arr.ScanL1(window, arr.Add), arr.Max)
	})
}
