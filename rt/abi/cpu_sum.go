package abi

import "math"

// A Number is whatever a kernel can add.
type Number interface {
	int8 | int16 | int32 | int64 | uint8 | uint16 | uint32 | uint64 | float32 | float64 | complex64 | complex128
}

// AddRun adds up the totals of consecutive runs of a long sum as a tree, so that rounding errors grow
// with the logarithm of their number. Runs count from 0 and must come in order. If wanted is set, it
// returns the sum of all runs so far.
//
// levels[l] is the sum of the finished groups of 32^l runs that do not yet fill a group of the next
// level. It needs no first values. Other operators get the same grouping from the compiler's ir.Cascade.
func AddRun[T Number](levels []T, run int64, total T, wanted bool) T {
	const digitBits, greatestDigit = 5, 31
	unplaced := true
	for level := 0; ; level++ {
		digit, top := run&greatestDigit, level == len(levels)-1
		if top {
			digit = run // the top level never fills
		}
		if digit != 0 {
			total = levels[level] + total
		}
		if unplaced && (top || digit != greatestDigit) {
			levels[level], unplaced = total, false
		}
		if run = (run - digit) >> digitBits; !unplaced && (!wanted || run == 0) {
			return total
		}
	}
}

// EndRun follows term j of a float32 sum. If that ends a run, it moves the sum to that of the earlier runs.
func EndRun(j int64, sum float32, earlier float64) (float32, float64) {
	if (j+1)&(runLength-1) == 0 {
		return math.Float32frombits(1 << 31), earlier + float64(sum)
	}
	return sum, earlier
}
