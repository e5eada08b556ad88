package ir

import (
	"fmt"
	"math"
	"math/big"
	"regexp"
	"strconv"
	"strings"
)

// Literal returns a constant as a person would write it, without its kind.
func (v *Value) Literal() string {
	switch {
	case v.Kind == Bool:
		return strconv.FormatBool(v.True())
	case v.Kind == U64:
		return strconv.FormatUint(v.bits[0], 10)
	case v.Kind.IsInteger():
		return strconv.FormatInt(v.Int(), 10)
	case v.Kind.IsFloat():
		return strconv.FormatFloat(v.Float(), 'g', -1, v.Kind.Bits())
	case v.Kind.IsComplex():
		return strconv.FormatComplex(v.Complex(), 'g', -1, v.Kind.Bits())
	}
	return "[]"
}

// constantText returns a constant with its kind, as in f32(0.5). A bool and an I64 need none.
func constantText(v *Value) string {
	switch {
	case v.Kind == Bool || v.Kind == I64:
		return v.Literal()
	case v.Kind == Array:
		return fmt.Sprint(v.Fields, "()")
	case v.Kind.IsComplex():
		return v.Kind.String() + v.Literal()
	}
	return v.Kind.String() + "(" + v.Literal() + ")"
}

// parseLiteral is the inverse of Literal, for a number.
func (k *Kernel) parseLiteral(kind Kind, text string) (*Value, error) {
	switch {
	case kind.IsSigned():
		n, err := strconv.ParseInt(text, 10, kind.Bits())
		return k.Integer(kind, n), err
	case kind.IsInteger():
		n, err := strconv.ParseUint(text, 10, kind.Bits())
		return k.Integer(kind, int64(n)), err
	case kind.IsFloat():
		x, err := strconv.ParseFloat(text, kind.Bits())
		return k.Float(kind, x), err
	case kind.IsComplex():
		z, err := strconv.ParseComplex(text, kind.Bits())
		return k.ComplexNumber(kind, z), err
	}
	return nil, strconv.ErrSyntax
}

// rangeNames are the short ways to write an I64 in the commonest ranges.
var rangeNames = map[string]Range{"index": Indices, "length": Lengths, "stored": StoredLengths}

// typeText returns the type of v, with the range of an integer if that says more.
func typeText(v *Value) string {
	switch {
	case v.Kind == Array:
		return fmt.Sprint(v.Fields)
	case !v.Kind.IsInteger() || v.Range == v.Kind.Range():
		return v.Kind.String()
	}
	for name, r := range rangeNames {
		if v.Kind == I64 && v.Range == r {
			return name
		}
	}
	return v.Kind.String() + " in " + boundText(v.Range.Low) + ".." + boundText(v.Range.High)
}

// boundText writes a large number that is close to a power of two as such, as in 2^56-1.
func boundText(n int64) string {
	const leastExponent, farthest = 24, 1 << 12
	sign, magnitude := int64(1), uint64(n)
	if n < 0 {
		sign, magnitude = -1, -magnitude
	}
	exponent := int(math.Round(math.Log2(float64(max(magnitude, 1)))))
	rest := sign * int64(magnitude-1<<exponent)
	switch {
	case exponent < leastExponent || rest < -farthest || rest > farthest:
		return strconv.FormatInt(n, 10)
	case rest == 0:
		return fmt.Sprintf("%d^%d", 2*sign, exponent)
	}
	return fmt.Sprintf("%d^%d%+d", 2*sign, exponent, rest)
}

var powerPattern = regexp.MustCompile(`^(-?)2\^(\d\d?)([-+]\d+)?$`)

func parseBound(text string) (int64, error) {
	if parts := powerPattern.FindStringSubmatch(text); parts != nil {
		exponent, _ := strconv.Atoi(parts[2])
		n, _ := new(big.Int).SetString(parts[1]+"1", 10)
		n.Lsh(n, uint(exponent))
		if rest, ok := new(big.Int).SetString(parts[3], 10); ok {
			n.Add(n, rest)
		}
		text = n.String()
	}
	return strconv.ParseInt(text, 10, 64)
}

func parseRange(text string) (r Range, err error) {
	low, high, _ := strings.Cut(text, "..")
	if r.Low, err = parseBound(low); err == nil {
		r.High, err = parseBound(high)
	}
	return r, err
}
