package ir

import "slices"

// Assumption is a condition, and the value that it has wherever some code runs.
type Assumption struct {
	Cond  *Value
	Truth bool
}

// Assumptions returns what the branches and checks so far say of the code being built, oldest first.
func (b *Builder) Assumptions() []Assumption {
	var all []Assumption
	for cond, truth := range b.truths {
		all = append(all, Assumption{cond, truth})
	}
	slices.SortFunc(all, func(x, y Assumption) int { return x.Cond.ID - y.Cond.ID })
	return all
}
