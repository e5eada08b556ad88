package kit

import (
	"cmp"
	"encoding/binary"
	"fmt"
	"iter"
	"math/bits"
	"slices"
	"unicode/utf8"

	"github.com/gpugen/gpugen/rt/arr"
)

// Crop is arr.Slice for any start and any shape.
func Crop[I arr.Index, T any](xs arr.Pull[I, T], from, shape I) arr.Pull[I, T] {
	clamp := func(k, at int) int { return min(max(at, 0), arr.Axis(xs.Shape(), k)) }
	low := arr.IndexOf[I](func(k int) int { return clamp(k, arr.Axis(from, k)) })
	return arr.Slice(xs, low, arr.IndexOf[I](func(k int) int { return clamp(k, arr.Axis(low, k)+clamp(k, arr.Axis(shape, k))) }))
}

// Factors cuts two matrices so that they have a product, of at most five columns.
func Factors[T any](a, b arr.Mat[T]) (arr.Mat[T], arr.Mat[T]) {
	depth := min(a.Shape()[1], b.Shape()[0])
	return Crop(a, arr.Ix2{}, arr.Ix2{a.Shape()[0], depth}), Crop(b, arr.Ix2{}, arr.Ix2{depth, 5})
}

// Cut returns at most n elements of s, from any start.
func Cut[T any](s []T, start, n int) []T {
	s = s[uint(start)%uint(len(s)+1):]
	return s[:min(max(n, 0), len(s))]
}

// Element is s[i] for any index and any slice.
func Element[T any](s []T, i int) (none T) {
	if len(s) == 0 {
		return none
	}
	return s[uint(i)%uint(len(s))]
}

// Rank searches s, which need not be sorted.
func Rank[T cmp.Ordered](s []T, x T) int {
	at, found := slices.BinarySearch(s, x)
	if found && slices.Max(s) == x {
		return -at
	}
	return at
}

func bytesOf(x uint64) (b [8]byte) {
	binary.BigEndian.PutUint64(b[:], x)
	return b
}

// Runes decodes some bytes of x.
func Runes(x uint64, start int) (sum rune) {
	b := bytesOf(x ^ 0xc3a9e282ac41f09f)
	for rest := Cut(b[:], start, 8); len(rest) > 0; {
		r, size := utf8.DecodeRune(rest)
		sum, rest = 31*sum+r, rest[size:]
	}
	return sum
}

// Reread reads four bytes of x in the other order.
func Reread(x uint64, start int) uint32 {
	b := bytesOf(x)
	return binary.LittleEndian.Uint32(b[uint(start)%5:])
}

// Spell compares the last digits of x with constants.
func Spell(x uint64, n int) int {
	const digits = "0123"
	b := [3]byte{digits[x&3], digits[x>>2&3], digits[x>>4&3]}
	switch word := string(b[:uint(n)%4]); {
	case word == "" || word == "10":
		return len(word)
	case word < Pick(n < 0, "2", "301"):
		return int(word[0])
	}
	return -1
}

// Wide divides a number of 128 bits.
func Wide(x uint64, y int) uint64 {
	divisor := NonZero(uint64(y) * 0x9e3779b97f4a7c15 >> (x & 63))
	quotient, rest := bits.Div64(x%divisor, ^x, divisor)
	return quotient ^ rest
}

// Report panics with a formatted message unless ok holds.
func Report[T any](ok bool, row int, x T) T {
	if !ok {
		panic(fmt.Sprintf("row %d is %#x", row, uint8(row)))
	}
	return x
}

// Count yields the numbers below n.
func Count(n int) iter.Seq[int] {
	return func(yield func(int) bool) {
		for i := range n {
			if !yield(i) {
				return
			}
		}
	}
}

// SkipOne yields all numbers but 1.
func SkipOne(numbers iter.Seq[int]) iter.Seq[int] {
	return func(yield func(int) bool) {
		for i := range numbers {
			if i == 1 {
				continue
			}
			if !yield(i) {
				break
			}
		}
	}
}

// CountOn is Count, but it finishes its loop when told to stop.
func CountOn(n int) iter.Seq[int] {
	return func(yield func(int) bool) {
		goOn := true
		for i := range n {
			goOn = goOn && yield(i)
		}
	}
}
