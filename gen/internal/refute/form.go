package refute

import (
	"math"

	"github.com/gpugen/gpugen/gen/internal/ir"
)

// Form is how an operator on one number depends on its left operand. It tells what the author meant.
type Form int

// The forms.
const (
	Other      Form = iota
	Sum             // a + f(x)
	Recurrence      // g(x)*a + f(x)
)

// form judges by samples, which are the numbers of a counter-example.
func (t *trial) form(samples []tuple) (form Form) {
	const tolerance = 1e-12
	if len(t.Combine.Gives) != 1 || t.Combine.Gives[0] == ir.Bool {
		return Other
	}
	kind, found, probed := t.Combine.Gives[0], Sum, false
	for _, x := range samples {
		concludes(func() {
			at := func(a value) float64 { return t.combine(tuple{a}, x)[0].approximate(kind) }
			start := at(number(kind, 0, 0))
			slope := at(number(kind, 1, 1)) - start
			if math.Abs(slope-1) > tolerance && found == Sum {
				found = Recurrence
			}
			for _, a := range append(samples, tuple{number(kind, 5, 5)}) {
				t.overflowed = false
				want := start + slope*a[0].approximate(kind)
				if math.Abs(at(a[0])-want) > tolerance*max(math.Abs(want), 1000) && !t.overflowed && !kind.IsComplex() {
					found = Other
				}
			}
			probed = true
		})
	}
	if !probed {
		return Other
	}
	return found
}
