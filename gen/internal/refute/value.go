package refute

import (
	"math"
	"strconv"

	"github.com/gpugen/gpugen/gen/internal/ir"
)

// A value is what the machine holds for one IR value.
type value struct {
	// origin is where an input could be planted to change this value, or nil.
	origin *cell
	// bits is a bool, or an integer extended to 64 bits.
	bits int64
	// re is a float, or with im a complex number.
	re, im *ball
	array  *array
	// drawn marks a number that depends on made-up data, and wrapped one that depends on an integer overflow.
	drawn, wrapped bool
}

// A tuple is the scalar fields of an element or of a partial result.
type tuple []value

func boolean(b bool) value {
	if b {
		return value{bits: 1}
	}
	return value{}
}

func (v value) isTrue() bool { return v.bits != 0 }

// integer returns n, wrapped to kind.
func integer(kind ir.Kind, n int64) value {
	unused := 64 - kind.Bits()
	if kind.IsSigned() {
		return value{bits: n << unused >> unused}
	}
	return value{bits: int64(uint64(n) << unused >> unused)}
}

// floatBits returns the size of a float, or of each part of a complex number.
func floatBits(kind ir.Kind) int {
	if kind.IsComplex() {
		return kind.Part().Bits()
	}
	return kind.Bits()
}

func constant(v *ir.Value) value {
	switch bits := floatBits(v.Kind); {
	case v.Kind.IsComplex():
		return value{re: literal(bits, real(v.Complex())), im: literal(bits, imag(v.Complex()))}
	case v.Kind.IsFloat():
		return value{re: literal(bits, v.Float())}
	}
	return value{bits: v.Int()}
}

// stored returns t as an operation takes it from its source: rounded, and with no memory of overflows.
func (t tuple) stored(kinds []ir.Kind) tuple {
	for i := range t {
		v := &t[i]
		if v.wrapped = false; v.re != nil {
			v.re = v.re.store(floatBits(kinds[i]))
		}
		if v.im != nil {
			v.im = v.im.store(floatBits(kinds[i]))
		}
	}
	return t
}

// approximate returns a real number, or the real part of a complex one.
func (v value) approximate(kind ir.Kind) float64 {
	switch {
	case v.re != nil:
		return v.re.near
	case kind == ir.U64:
		return float64(uint64(v.bits))
	}
	return float64(v.bits)
}

// text writes v as fmt's %v would.
func (v value) text(kind ir.Kind) string {
	switch bits := floatBits(kind); {
	case kind == ir.Bool:
		return strconv.FormatBool(v.isTrue())
	case kind == ir.U64:
		return strconv.FormatUint(uint64(v.bits), 10)
	case kind.IsInteger():
		return strconv.FormatInt(v.bits, 10)
	case kind.IsFloat():
		return strconv.FormatFloat(v.re.printable(bits), 'g', -1, bits)
	}
	return strconv.FormatComplex(complex(v.re.printable(floatBits(kind)), v.im.printable(floatBits(kind))), 'g', -1, kind.Bits())
}

// printable rounds x to a float, without a sign on zero and without the last digits of an inexact number.
func (x *ball) printable(bits int) float64 {
	near := x.near
	if x.doubt() > 0 {
		near, _ = strconv.ParseFloat(strconv.FormatFloat(near, 'g', 15, 64), 64)
	}
	if near == 0 {
		return math.Abs(near)
	}
	return roundTo(bits, near)
}

func (t tuple) texts(kinds []ir.Kind) []string {
	texts := make([]string, len(t))
	for i, v := range t {
		texts[i] = v.text(kinds[i])
	}
	return texts
}
