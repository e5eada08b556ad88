package layouts

import "github.com/gpugen/gpugen/rt/arr"

// hashRows has a loop whose steps depend on their order, their row and their place.
//
//gpugen:kernel
func hashRows(m mat, weights vec) vec {
	return arr.MapIndexed(arr.Rows(m), func(i int, row vec) int32 {
		hash := int32(i)
		for j := range row.Len() {
			x := row.At(j)
			if x%3 == 0 {
				continue
			}
			hash = 31*hash + x*weights.At(j) + int32(j)
		}
		return hash
	})
}

// risesAboveTotal has a second loop that needs the first, and skips an element.
//
//gpugen:kernel
func risesAboveTotal(m mat) int32 {
	return arr.Sum(arr.Map(arr.Rows(m), func(row vec) int32 {
		var total, rises int32
		for j := range row.Len() {
			total += row.At(j)
		}
		for j := 1; j < row.Len(); j++ {
			if row.At(j)-row.At(j-1) > total%50 {
				rises++
			}
		}
		return rises * total
	}))
}

//gpugen:kernel
func hashColumns(m mat) vec {
	return arr.Map(arr.Cols(m), func(column vec) (hash int32) {
		for i := range column.Len() {
			hash = 31*hash + column.At(i)
		}
		return hash
	})
}
