// Package kit is the library that random kernels call. It keeps to the kernel language.
package kit

import (
	"math"

	"github.com/gpugen/gpugen/rt/arr"
)

type integer interface {
	~int | ~int8 | ~int16 | ~int32 | ~int64 | ~uint | ~uint8 | ~uint16 | ~uint32 | ~uint64 | ~uintptr
}

// Named types and an alias.
type (
	Flag    bool
	Grade   int8
	Celsius float32
	Real    = float64
)

// Affine is the map from x to A*x + B.
type Affine struct{ A, B uint32 }

// Then is associative and does not commute.
func (f Affine) Then(g Affine) Affine { return Affine{f.A * g.A, g.A*f.B + g.B} }

// Append changes f to f.Then(g).
func (f *Affine) Append(g Affine) { *f = f.Then(g) }

// Padded has gaps between its fields, and one at its end.
type Padded struct {
	OK    bool
	Value float64
	Count int16
	End   struct{}
}

// Nested embeds a struct.
type Nested struct {
	Affine
	Bytes [2]uint8
}

// Same hides a constant from Go's rules for constants, but not from gpugen.
func Same[T any](x T) T { return x }

// Pick returns yes if c holds, and else no.
func Pick[T any](c bool, yes, no T) T {
	if c {
		return yes
	}
	return no
}

// Must panics unless ok holds.
func Must[T any](ok bool, x T) T {
	if !ok {
		panic("not ok")
	}
	return x
}

// Set assigns through a pointer.
func Set[T any](to *T, x T) { *to = x }

// Swap exchanges two variables, which may be the same.
func Swap[T any](a, b *T) { *a, *b = *b, *a }

// Ordered returns the lesser value first.
func Ordered[T integer](a, b T) (low, high T) {
	if low, high = a, b; b < a {
		Swap(&low, &high)
	}
	return
}

// Times applies f n times, by recursion.
func Times[T any](n int, x T, f func(T) T) T {
	if n == 0 {
		return x
	}
	return f(Times(n-1, x, f))
}

// Horner evaluates a polynomial at 3.
func Horner[T integer](coefficients ...T) (sum T) {
	for _, c := range coefficients {
		sum = 3*sum + c
	}
	return sum
}

// NonZero replaces 0 with 1.
func NonZero[T integer](x T) T { return Pick(x == 0, 1, x) }

// Bit returns 1 for true.
func Bit[B ~bool](b B) uint64 { return Pick[uint64](bool(b), 1, 0) }

// Bits is a hash of x that is the same for every NaN.
func Bits(x float64) uint64 {
	if x != x {
		return 1
	}
	b := math.Float64bits(x)
	return b + b>>29 + b>>52 + b>>63
}

// Whole converts x if it is strictly between low and high. Go leaves other conversions open.
func Whole[N integer, F ~float32 | ~float64](x, low, high F) N {
	if low < x && x < high {
		return N(x)
	}
	return 1
}

// Small is a whole number from -8 to 7. Sums of them are exact in any order.
func Small[F ~float32 | ~float64](x F) F { return F(int8(Bits(float64(x))*37) >> 4) }

// Term returns a number of 24 bits, which a float32 holds exactly.
func Term(k int) int { return 1<<23 | k&(1<<23-1) }

// Near reports whether a sum of terms is as accurate as the language promises.
func Near(sum float32, exact int) bool {
	return math.Abs(float64(sum)-float64(exact)) <= 1e-5*float64(exact)
}

// Inside moves i into shape, which must not be empty.
func Inside[I arr.Index](i, shape I) I {
	return arr.IndexOf[I](func(k int) int { return int(uint(arr.Axis(i, k)) % uint(arr.Axis(shape, k))) })
}

// At is xs.At for any index and any array.
func At[I arr.Index, T any](xs arr.Pull[I, T], i I) (none T) {
	if xs.Len() == 0 {
		return none
	}
	return xs.At(Inside(i, xs.Shape()))
}

// Checksum depends on the order of xs.
func Checksum[I arr.Index](xs arr.Pull[I, uint64]) uint64 {
	weighted := arr.MapIndexed(arr.Flatten(xs), func(i int, x uint64) uint64 { return x * uint64(2*i+1) })
	return arr.Fold(weighted, uint64(arr.Rank[I]()), arr.Add)
}

// Trim drops elements until the length is a multiple of n.
func Trim[T any](xs arr.Vec[T], n int) arr.Vec[T] { return arr.Take(xs, xs.Len()/n*n) }

// NonEmpty gives xs at least one element on each axis.
func NonEmpty[I arr.Index, T any](xs arr.Pull[I, T]) arr.Pull[I, T] {
	shape := arr.IndexOf[I](func(k int) int { return max(arr.Axis(xs.Shape(), k), 1) })
	return arr.Generate(shape, func(i I) T { return At(xs, i) })
}

// Alike gives ys the shape of xs, in a way that takes a check to see.
func Alike[I arr.Index, A, B any](xs arr.Pull[I, A], ys arr.Pull[I, B]) (arr.Pull[I, A], arr.Pull[I, B]) {
	return xs, resized(ys, xs.Shape(), 0)
}

// NearlyAlike is Alike, except that one time in four the last axis of ys is too long.
func NearlyAlike[I arr.Index, A, B any](xs arr.Pull[I, A], ys arr.Pull[I, B]) (arr.Pull[I, A], arr.Pull[I, B]) {
	return xs, resized(ys, xs.Shape(), Pick(ys.Len()%4 == 3, 1, 0))
}

func resized[I arr.Index, T any](xs arr.Pull[I, T], shape I, extra int) arr.Pull[I, T] {
	longer := arr.IndexOf[I](func(k int) int { return arr.Axis(shape, k) ^ 1 ^ 1 + Pick(k == arr.Rank[I]()-1, extra, 0) })
	return arr.Generate(longer, func(i I) T { return At(xs, i) })
}

// AsTheyAre leaves the shapes to chance.
func AsTheyAre[A, B any](a A, b B) (A, B) { return a, b }

// Common3 returns arguments for arr.ZipWith3, with the arrays cut to the extent that all share.
func Common3[I arr.Index, A, B, C, D any](
	as arr.Pull[I, A], bs arr.Pull[I, B], cs arr.Pull[I, C], f func(A, B, C) D,
) (arr.Pull[I, A], arr.Pull[I, B], arr.Pull[I, C], func(A, B, C) D) {
	as, bs = arr.Common(as, bs)
	as, cs = arr.Common(as, cs)
	bs, _ = arr.Common(bs, as)
	return as, bs, cs, f
}

// Unzipped returns arguments for arr.ZipWith3, with the arrays zipped and taken apart again.
func Unzipped[I arr.Index, A, B, C, D any](
	as arr.Pull[I, A], bs arr.Pull[I, B], cs arr.Pull[I, C], f func(A, B, C) D,
) (arr.Pull[I, A], arr.Pull[I, B], arr.Pull[I, C], func(A, B, C) D) {
	as, bs, cs, f = Common3(as, bs, cs, f)
	as, bs, cs = arr.Unzip3(arr.Zip3(as, bs, cs))
	return as, bs, cs, f
}
