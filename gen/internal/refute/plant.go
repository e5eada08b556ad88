package refute

import (
	"math"

	"github.com/gpugen/gpugen/gen/internal/ir"
)

// Random inputs seldom meet a test such as year == 2024 && store == 17, and are never NaN. So some trials
// first run the code only to plant in the inputs what it tests them for, and then start again on those inputs.

// A cell is a field of an input's element, or the index of an element of the source.
type cell struct {
	*value
	kind    ir.Kind
	isIndex bool
}

// plant returns the index of the first of count elements, of which every few now pass the source's tests.
func (t *trial) plant(count int64) (first int64) {
	t.planting = true
	var elements []tuple
	for k, gap := int64(0), t.between(1, 4); k < count; k += gap {
		at := index(k)
		at[0].origin = &cell{&at[0], ir.I64, true}
		concludes(func() { elements = append(elements, t.call(t.Source, at).stored(t.Source.Gives)) })
		if at[0].bits != k {
			first = max(at[0].bits-k, 0)
		}
	}
	concludes(func() {
		if t.Slotted {
			for i := range elements {
				elements[i] = elements[i][1:]
			}
		} else if t.Step != nil {
			t.seed = t.call(t.Seed).stored(t.Seed.Gives)
		}
		for i := 1; i < len(elements); i++ {
			t.total(elements[i-1 : i+1])
		}
	})
	t.planting, t.seed, t.parameters = false, nil, nil
	t.start(t.inputs)
	return first
}

// plantFor may change an operand of a test, and the cell that it came from.
func (m *machine) plantFor(in *ir.Instr) {
	switch name := testName(in); {
	case name == "IsNaN" && m.random.IntN(2) == 0:
		m.overwrite(in.Args[0], 0, math.NaN())
	case name == "IsInf" && m.random.IntN(2) == 0:
		m.overwrite(in.Args[0], 0, math.Inf(pick(m.random, 1, -1)))
	case name != "" || m.inOperator:
		// Landmarks see to the operator's own constants.
	case in.Op == ir.Eq && m.random.IntN(8) != 0:
		m.plantNear(in, 0)
	case (in.Op == ir.Lt || in.Op == ir.Le) && m.random.IntN(2) == 0:
		m.plantNear(in, pick[int64](m.random, 1, -1))
	}
}

func testName(in *ir.Instr) string {
	switch {
	case in.Op == ir.Call:
		return in.Intrinsic().Name
	case in.Op == ir.Eq && in.Args[0] == in.Args[1]:
		return "IsNaN"
	}
	return ""
}

// plantNear makes one operand of a comparison differ from the other by offset.
func (m *machine) plantNear(in *ir.Instr, offset int64) {
	for side, operand := range in.Args {
		origin, other := m.get(operand).origin, in.Args[1-side]
		if origin == nil || operand.Kind.IsComplex() || origin.isIndex && (offset != 0 || !other.IsConst()) {
			continue
		}
		if near := m.get(other).approximate(other.Kind); math.Abs(near) < largestData {
			m.overwrite(operand, int64(near)+offset, near+float64(offset)/8)
			return
		}
	}
}

func (m *machine) overwrite(v *ir.Value, whole int64, near float64) {
	origin := m.get(v).origin
	if origin == nil || !origin.kind.IsFloat() && !(origin.kind.IsInteger() && math.Abs(near) < largestData) {
		return
	}
	*origin.value = number(origin.kind, whole, near)
	origin.value.origin = origin
	m.set(v, number(v.Kind, whole, near))
}
