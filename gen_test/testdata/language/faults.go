package language

import (
	"github.com/gpugen/gpugen/rt/arr"
	"github.com/gpugen/gpugen/suites/language/geometry"
)

// A hazard is a statement that faults for some operands.
type hazard uint8

const (
	quotient hazard = iota
	remainder
	narrowQuotient
	negativeShift
	localRead
	unsignedRead
	localWrite
	tableRead
	arrayRead
	matrixRead
	explicit
	inMethod
	inLoop
	inLibrary
	emptyFirst
)

func (p point) over(d int32) int32 {
	return p.x / d // fault: method
}

func risk(h hazard, x int, xs arr.Vec[int]) int {
	local := [3]int{1, 2, 3}
	switch h {
	case quotient:
		return 6 / x // fault: quotient
	case remainder:
		return 6 % x // fault: remainder
	case narrowQuotient:
		return int(200 / uint8(x)) // fault: narrow quotient
	case negativeShift:
		return 1 << x // fault: shift
	case localRead:
		return local[x] // fault: local read
	case unsignedRead:
		return local[uint64(x)] // fault: unsigned read
	case localWrite:
		local[x] = 9 // fault: local write
		return local[0] + local[2]
	case tableRead:
		return int(primes[x]) // fault: table read
	case arrayRead:
		return xs.At(x) // fault: array read
	case matrixRead:
		return arr.Reshape(xs, arr.Ix2{xs.Len(), 1}).At(arr.Ix2{0, x}) // fault: matrix read
	case explicit:
		if x == 13 {
			panic("100% unlucky \"13\"") // fault: panic
		}
	case inMethod:
		return int(point{x: 8}.over(int32(x)))
	case inLoop:
		// Had the thread gone on with a zero in place of the quotient, this loop would never end.
		for left := 10; left > 0; {
			left -= 4 / x // fault: loop
		}
	case inLibrary:
		return geometry.Ratio(1, x)
	case emptyFirst:
		return arr.First(arr.Take(xs, x)) // fault: first
	}
	return x
}

//gpugen:kernel
func risky(h hazard, xs arr.Vec[int]) arr.Vec[int] {
	return arr.Map(xs, func(x int) int { return risk(h, x, xs) })
}

//gpugen:kernel
func scalarRisk(h hazard, x int, xs arr.Vec[int]) int { return risk(h, x, xs) }

// guarded would fault if anything were moved out of its branch or loop, or computed unread.
//
//gpugen:kernel
func guarded(xs arr.Vec[int], divisor, turns, at int) arr.Vec[int] {
	inverses := arr.Map(xs, func(x int) int { return 100 / x })
	return arr.MapIndexed(xs, func(i, x int) int {
		if x != 0 {
			x += inverses.At(i)
		}
		if x > 1000 {
			x += 100/divisor + xs.At(at)
		}
		for range turns {
			x += 100 % divisor
		}
		return x
	})
}
