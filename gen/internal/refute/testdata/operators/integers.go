// Package operators holds right and wrong operators. TestOperators says how a kernel states which it has.
package operators

import (
	"math"
	"math/bits"

	"github.com/gpugen/gpugen/rt/arr"
)

type ints = arr.Vec[int]

func minus(a, b int) int { return a - b }

func countIfPositive(n, x int) int {
	if x > 0 {
		return n + 1
	}
	return n
}

// Refused: op(op(1, 2), 3) is 3, but op(1, op(2, 3)) is 2
// Refused: arr.Fold(arr.Map(xs, amount), seed, arr.Add)
// Refused: arr.Accumulate
//
//gpugen:kernel
func count(xs ints) int { return arr.Fold(xs, 0, countIfPositive) }

// Refused: arr.Map(xs, amount)
//
//gpugen:kernel
func sumOfSquares(xs ints) int { return arr.Fold(xs, 0, func(s, x int) int { return s + x*x }) }

// Refused: arr.Last(arr.Recurrence(
//
//gpugen:kernel
func polynomialHash(xs arr.Vec[uint32]) uint32 {
	return arr.Fold(xs, 0, func(h, x uint32) uint32 { return 31*h + x })
}

// Refused: not associative
//
//gpugen:kernel
func fnv(xs arr.Vec[uint64]) uint64 {
	return arr.Fold(xs, 14695981039346656037, func(h, x uint64) uint64 { return (h ^ x) * 1099511628211 })
}

// Refused: not associative
//
//gpugen:kernel
func rotatingHash(xs arr.Vec[uint32]) uint32 {
	return arr.Fold(xs, 0, func(h, x uint32) uint32 { return bits.RotateLeft32(h, 5) ^ x })
}

// Refused: not associative
//
//gpugen:kernel
func countBits(xs arr.Vec[uint]) uint {
	return arr.Fold(xs, 0, func(n, x uint) uint { return n + uint(bits.OnesCount(x)) })
}

type power struct{ factor, hash uint64 }

//gpugen:kernel
func hashOfPairs(xs arr.Vec[byte]) power {
	return arr.Fold1(arr.Map(xs, func(x byte) power { return power{1099511628211, uint64(x)} }),
		func(a, b power) power { return power{a.factor * b.factor, a.hash*b.factor + b.hash} })
}

//gpugen:kernel
func sumWithCarry(xs arr.Vec[[2]uint64]) [2]uint64 {
	return arr.Fold1(xs, func(a, b [2]uint64) [2]uint64 {
		low, carry := bits.Add64(a[0], b[0], 0)
		high, _ := bits.Add64(a[1], b[1], carry)
		return [2]uint64{low, high}
	})
}

//gpugen:kernel
func internetChecksum(xs arr.Vec[uint16]) uint16 {
	return arr.Fold(xs, 0, func(a, b uint16) uint16 {
		sum := uint32(a) + uint32(b)
		return uint16(sum&0xffff + sum>>16)
	})
}

//gpugen:kernel
func saturatingBytes(xs arr.Vec[uint8]) uint8 {
	return arr.Fold(xs, 0, func(a, b uint8) uint8 { return uint8(min(int(a)+int(b), 255)) })
}

//gpugen:kernel
func saturatingOnCarry(xs arr.Vec[uint32]) uint32 {
	return arr.Fold(xs, 0, func(a, b uint32) uint32 {
		if a+b < a {
			return math.MaxUint32
		}
		return a + b
	})
}

//gpugen:kernel
func saturatingWords(xs arr.Vec[uint64]) uint64 {
	return arr.Fold(xs, 0, func(a, b uint64) uint64 {
		if a > math.MaxUint64-b {
			return math.MaxUint64
		}
		return a + b
	})
}

//gpugen:kernel
func cappedUnsigned(xs arr.Vec[uint32], limit uint32) uint32 {
	return arr.Fold(xs, 0, func(a, b uint32) uint32 { return min(a+b, limit) })
}

//gpugen:kernel
func cappedAtMillion(xs arr.Vec[uint32]) uint32 {
	return arr.Fold(xs, 0, func(a, b uint32) uint32 { return min(a+b, 1000000) })
}

func capped(a, b int) int { return min(a+b, 100) }

func nonNegative(xs ints) ints { return arr.Map(xs, func(x int) int { return max(x, 0) }) }

//gpugen:kernel
func cappedNonNegative(xs ints) int { return arr.Fold(nonNegative(xs), 0, capped) }

// Refused: not associative
//
//gpugen:kernel
func cappedSigned(xs ints) int { return arr.Fold(xs, 0, capped) }

// Refused: not associative
//
//gpugen:kernel
func cappedFarAway(xs ints) int {
	return arr.Fold(xs, 0, func(a, b int) int { return min(a+b, 1<<40) })
}

// Refused: not associative
//
//gpugen:kernel
func clampedSamples(xs arr.Vec[int16]) int16 {
	return arr.Fold(xs, 0, func(a, b int16) int16 { return int16(min(max(int32(a)+int32(b), math.MinInt16), math.MaxInt16)) })
}

// Refused: not associative
//
//gpugen:kernel
func saturatingSigned(xs arr.Vec[int32]) int32 {
	return arr.Fold(xs, 0, func(a, b int32) int32 {
		if a > 0 && b > 0 && a+b < 0 {
			return math.MaxInt32
		}
		return a + b
	})
}

// A loop never overflows here, but two capped sums do when they meet.
//
// Refused: not associative
//
//gpugen:kernel
func cappedSumsWrap(xs arr.Vec[int32]) int32 {
	return arr.Fold(arr.Map(xs, func(x int32) int32 { return max(x, 0) }), 0, func(a, b int32) int32 { return min(a+b, 1<<30) })
}

// Refused: not associative
//
//gpugen:kernel
func resetsAtBound(xs arr.Vec[uint]) uint {
	return arr.Fold(xs, 0, func(a, b uint) uint {
		if a+b > 5000000 {
			return 0
		}
		return a + b
	})
}

// Refused: 123456
//
//gpugen:kernel
func skipsOneValue(xs ints) int {
	return arr.Fold(xs, 0, func(a, b int) int {
		if b == 123456 {
			return a
		}
		return a + b
	})
}

// Refused: not associative
//
//gpugen:kernel
func foldsHighBits(xs arr.Vec[uint64]) uint64 {
	return arr.Fold(xs, 0, func(a, b uint64) uint64 { return a + b + a>>40 })
}

// The fault shows only after 100,000 elements.
//
// Refused: not associative
//
//gpugen:kernel
func halvesLongCounts(xs ints) int {
	return arr.Fold(arr.Map(xs, func(int) int { return 1 }), 0, func(a, b int) int {
		if a+b > 100000 {
			return (a + b) / 2
		}
		return a + b
	})
}

//gpugen:kernel
func productModPrime(xs arr.Vec[int64]) int64 {
	return arr.Fold(xs, 1, func(a, b int64) int64 { return a * b % 1000000007 })
}

//gpugen:kernel
func sumModulo(xs ints, m int) int {
	return arr.Fold(arr.Map(xs, func(x int) int { return (x%m + m) % m }), 0, func(a, b int) int {
		if a+b >= m {
			return a + b - m
		}
		return a + b
	})
}

// Go's remainder keeps the sign, so grouping decides between r and r-m.
//
// Refused: where m is
//
//gpugen:kernel
func signedSumModulo(xs ints, m int) int {
	return arr.Fold(xs, 0, func(a, b int) int { return (a + b) % m })
}

func gcd(a, b uint) uint {
	for b != 0 {
		a, b = b, a%b
	}
	return a
}

//gpugen:kernel
func greatestDivisor(xs arr.Vec[uint]) uint { return arr.Fold(xs, 0, gcd) }

//gpugen:kernel
func leastMultiple(xs arr.Vec[uint]) uint {
	return arr.Fold(xs, 1, func(a, b uint) uint { return a / gcd(a, b) * b })
}

// Refused: not associative
//
//gpugen:kernel
func powerByLoop(xs ints) int {
	return arr.Fold1(xs, func(a, b int) int {
		p := 1
		for range b % 4 {
			p *= a
		}
		return p
	})
}

// Refused: not associative
//
//gpugen:kernel
func sumsDigits(xs ints) int {
	return arr.Fold(xs, 0, func(sum, x int) int {
		for ; x > 0; x /= 10 {
			sum += x % 10
		}
		return sum
	})
}

//gpugen:kernel
func productInGaloisField(xs arr.Vec[byte]) byte {
	return arr.Fold(xs, 1, func(a, b byte) (p byte) {
		for ; b != 0; b >>= 1 {
			p ^= a * (b & 1)
			a = a<<1 ^ 0x1b*(a>>7)
		}
		return p
	})
}

//gpugen:kernel
func endlessOperator(xs ints) int {
	return arr.Fold(xs, 0, func(a, b int) int {
		for a != b {
			a += 2
		}
		return a
	})
}

//gpugen:kernel
func lastPresent(xs ints) ints {
	return arr.ScanL1(xs, func(a, b int) int {
		if b == -1 {
			return a
		}
		return b
	})
}

//gpugen:kernel
func sumOrMissing(xs arr.Vec[int32]) int32 {
	return arr.Fold1(xs, func(a, b int32) int32 {
		if a == math.MinInt32 || b == math.MinInt32 {
			return math.MinInt32
		}
		return a + b
	})
}

// Refused: not associative
//
//gpugen:kernel
func implication(xs arr.Vec[bool]) bool {
	return arr.Fold1(xs, func(a, b bool) bool { return !a || b })
}

//gpugen:kernel
func equivalence(xs arr.Vec[bool]) bool { return arr.Fold1(xs, func(a, b bool) bool { return a == b }) }
