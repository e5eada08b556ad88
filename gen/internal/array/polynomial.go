package array

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/gpugen/gpugen/gen/internal/ir"
)

// A polynomial is an integer multiplied out, so that strides and sizes compare however they were grouped.
// Each key lists the factors of a term, in order.
type polynomial map[string]int64

func (p polynomial) plus(q polynomial, factor int64) polynomial {
	sum := maps.Clone(p)
	for term, coefficient := range q {
		if sum[term] += factor * coefficient; sum[term] == 0 {
			delete(sum, term)
		}
	}
	return sum
}

func (p polynomial) times(q polynomial) polynomial {
	product := polynomial{}
	for left, x := range p {
		for right, y := range q {
			factors := slices.Sorted(strings.FieldsSeq(left + " " + right))
			product = product.plus(polynomial{strings.Join(factors, " "): x}, y)
		}
	}
	return product
}

func constantTerm(n int64) polynomial { return polynomial{}.plus(polynomial{"": 1}, n) }

func (p polynomial) isConstant(n int64) bool { return maps.Equal(p, constantTerm(n)) }

// estimate returns the value if every length were the same, and large. That orders the strides of an array.
func (p polynomial) estimate() (value float64) {
	const length = 1024
	for _, term := range slices.Sorted(maps.Keys(p)) {
		product := float64(p[term])
		for range strings.FieldsSeq(term) {
			product *= length
		}
		value += product
	}
	return value
}

// expand returns the polynomial of an I64, which holds wherever the space is not empty.
func (s *Space) expand(v *ir.Value) polynomial {
	// Past this many operations the rest count as factors, which keeps long chains from costing exponential time.
	fuel := 40
	var expand func(v *ir.Value) polynomial
	expand = func(v *ir.Value) polynomial {
		const mostTerms = 16
		v = s.settled(v)
		if v.IsConst() {
			return constantTerm(v.Int())
		}
		if fuel--; fuel > 0 && (v.Is(ir.Add) || v.Is(ir.Sub) || v.Is(ir.Mul)) {
			switch x, y := expand(v.Def.Args[0]), expand(v.Def.Args[1]); {
			case v.Is(ir.Add):
				return x.plus(y, 1)
			case v.Is(ir.Sub):
				return x.plus(y, -1)
			case len(x)*len(y) <= mostTerms:
				return x.times(y)
			}
		}
		return polynomial{fmt.Sprint(v.ID): 1}
	}
	return expand(v)
}

// settled strips a length of what guards it against an empty space: a product of lengths is not negative,
// and the rows of FromRows have their length if there are any.
func (s *Space) settled(v *ir.Value) *ir.Value {
	switch {
	case v.Is(ir.Max) && v.Def.Args[1].IsInt(0) && isProductOfLengths(v.Def.Args[0]):
		return v.Def.Args[0]
	case v.Is(ir.Select) && v.Def.Args[1].IsInt(0) && v.Def.Args[0].Is(ir.Eq):
		compared := v.Def.Args[0].Def.Args
		if compared[1].IsInt(0) && slices.ContainsFunc(s.Axes, func(a *Axis) bool { return a.Extent == compared[0] }) {
			return v.Def.Args[2]
		}
	}
	return v
}

// Length returns the extent of an axis for code that runs in the space, where a guard against bad shapes has not made it 0.
func (a *Axis) Length() *ir.Value {
	length := a.Extent
	for length.Is(ir.Select) {
		arms := length.Def.Args[1:]
		empty := slices.IndexFunc(arms, func(arm *ir.Value) bool { return arm.IsInt(0) })
		if empty < 0 {
			break
		}
		length = arms[1-empty]
	}
	return length
}

func isProductOfLengths(v *ir.Value) bool {
	return v.Range.Low >= 0 || v.Is(ir.Mul) && isProductOfLengths(v.Def.Args[0]) && isProductOfLengths(v.Def.Args[1])
}
