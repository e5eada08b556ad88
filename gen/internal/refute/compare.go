package refute

import (
	"math"

	"github.com/gpugen/gpugen/gen/internal/ir"
)

// largestData parts data from the huge constants that stand in for an infinity.
const largestData = 1e18

// differ reports whether two results of these operands differ for certain, and by enough to show in their type.
// An operator that is off by less, such as one that divides by n + 1e-30, is as good as a right one that rounds.
func differ(kinds []ir.Kind, left, right tuple, operands ...tuple) bool {
	scale := 0.0
	for _, operand := range operands {
		for _, v := range operand {
			for _, part := range []*ball{v.re, v.im} {
				if part != nil && math.Abs(part.near) < largestData {
					scale = max(scale, math.Abs(part.near))
				}
			}
		}
	}
	for i, x := range left {
		y, bits := right[i], floatBits(kinds[i])
		if x.bits != y.bits || x.re != nil && apart(x.re, y.re, bits, scale) || x.im != nil && apart(x.im, y.im, bits, scale) {
			return true
		}
	}
	return false
}

func apart(x, y *ball, bits int, scale float64) bool {
	switch {
	case x == y:
		return false
	case !x.isFinite() || !y.isFinite():
		return x.isNaN() != y.isNaN() || !x.isNaN() && x.near != y.near
	}
	distance := x.distance(y)
	return distance > 1.25*(x.radius+y.radius) &&
		distance > max(scale, math.Abs(x.near), math.Abs(y.near))*roundoff(bits)/2 &&
		x.printable(bits) != y.printable(bits)
}
