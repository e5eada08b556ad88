package simd

// An Operator is a function of one or two float32s that applies to whole strips. Those of package math keep its special cases.
// Each gives the same bits on every machine, and for a strip as for one element, apart from those of a NaN.
type Operator int

// An Operand is the elements of a strip or, if those are nil, one value for all of them.
type Operand struct {
	Elements []float32
	All      float32
}

// Apply sets each result from the operands at its place. An operand may be the results themselves.
func (op Operator) Apply(results []float32, x, y Operand) {
	const lanes, vectorBytes = 8, 32
	if len(results) == 0 {
		return
	}
	var xRoom, yRoom [lanes]float32
	xs, xStep := x.expand(len(results), &xRoom)
	ys, yStep := y.expand(len(results), &yRoom)
	if widest == plain || len(results) < lanes { // a masked vector alone is slower than its elements
		plainApply(op, results, xs, ys, xStep, yStep)
	} else {
		vectorApply(int(op), &results[0], &xs[0], &ys[0], len(results), xStep*vectorBytes, yStep*vectorBytes)
	}
}

// expand returns n elements and 1, or a vector of the one value and 0.
func (o Operand) expand(n int, room *[8]float32) (_ []float32, step int) {
	if o.Elements != nil {
		return o.Elements[:n], 1
	}
	*room = [...]float32{o.All, o.All, o.All, o.All, o.All, o.All, o.All, o.All}
	return room[:], 0
}

func pick(condition bool, x, y float32) float32 {
	if condition {
		return x
	}
	return y
}
