package refute

import (
	"slices"

	"github.com/gpugen/gpugen/gen/internal/ir"
)

// tryOperator tries the laws of a fold, a scan or a permute. With only two elements, a is nil.
func (t *trial) tryOperator(a, b, c tuple) *Example {
	if a != nil {
		if example := t.associative(a, b, c); example != nil {
			return example
		}
	}
	if t.seed != nil {
		operands := [3]tuple{t.seed, b, c}
		if a != nil {
			operands[1] = t.combine(a, b)
		}
		if t.SeedLast {
			operands = [3]tuple{operands[1], c, t.seed}
		}
		if example := t.associative(operands[0], operands[1], operands[2]); example != nil {
			return example
		}
	}
	return t.try(Commutative, []tuple{b, c}, func() (left, right tuple) { return t.combine(b, c), t.combine(c, b) })
}

// tryAccumulation tries the laws of an accumulation. The run of c starts with the element x.
func (t *trial) tryAccumulation(a, b, c, x tuple) *Example {
	zero := t.seed
	if example := t.try(LeftNeutral, []tuple{zero, b}, func() (left, right tuple) { return t.combine(zero, b), b }); example != nil {
		return example
	}
	if example := t.try(RightNeutral, []tuple{b, zero}, func() (left, right tuple) { return t.combine(b, zero), b }); example != nil {
		return example
	}
	agrees := func() (left, right tuple) { return t.stepOn(b, x), t.combine(b, t.stepOn(zero, x)) }
	if example := t.try(StepAgrees, []tuple{b, x, zero}, agrees); example != nil || a == nil {
		return example
	}
	return t.associative(a, b, c)
}

func (t *trial) associative(a, b, c tuple) *Example {
	return t.try(Associative, []tuple{a, b, c}, func() (left, right tuple) {
		return t.combine(t.combine(a, b), c), t.combine(a, t.combine(b, c))
	})
}

// try returns a counter-example if law is wanted and its sides differ. One law that cannot be told does not end the trial.
func (t *trial) try(law Law, operands []tuple, sides func() (left, right tuple)) (example *Example) {
	if !slices.Contains(t.laws, law) {
		return nil
	}
	concludes(func() {
		t.reads = nil
		left, right := sides()
		reads, kinds := t.reads, t.Combine.Gives
		if !differ(kinds, left, right, operands...) || t.blamesOverflow() {
			return
		}
		example = &Example{Law: law, Left: left.texts(kinds), Right: right.texts(kinds)}
		for i, operand := range operands {
			if law == StepAgrees && i == 1 {
				example.Operands = append(example.Operands, operand.texts(t.Source.Gives))
			} else {
				example.Operands = append(example.Operands, operand.texts(kinds))
			}
		}
		t.addInputs(example, reads)
		if t.Step == nil {
			example.Form = t.form(append(operands, left, right))
		}
	})
	return example
}

// addInputs adds the inputs that the operator itself depends on.
func (t *trial) addInputs(example *Example, reads []read) {
	for _, r := range reads {
		example.Reads = append(example.Reads, Read{r.array.input, r.index, r.array.elements[r.index].texts(r.array.fields)})
	}
	for _, param := range t.parameters {
		if ir.DependsOn(t.captured, param) {
			example.Parameters = append(example.Parameters, Parameter{param, t.get(param).text(param.Kind)})
		}
	}
	slices.SortFunc(example.Parameters, func(p, q Parameter) int { return p.Param.ID - q.Param.ID })
}
