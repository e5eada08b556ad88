package schedule

import (
	"math"
	"slices"

	"github.com/gpugen/gpugen/gen/internal/ir"
)

// One thread runs all the steps of a row, while many load it. So the loaders take whatever work needs no state.

// A rowStep is the Step region of a row loop, with the parameters that hold the state and the loaded items.
type rowStep struct {
	*ir.Region
	state, items []*ir.Value
}

func stepOf(region *ir.Region) rowStep {
	const indices = 2
	return rowStep{region, region.Params[indices:][:len(region.Gives)], region.Params[indices+len(region.Gives):]}
}

// stateless returns the code that computes values without the state, and whether there is such.
func (s rowStep) stateless(values ...*ir.Value) ([]*ir.Instr, bool) {
	return ir.Slice(values, func(v *ir.Value) bool {
		return !s.Contains(v.Home()) || v.Owner == s.Region && !slices.Contains(s.state, v)
	},
		func(in *ir.Instr) bool {
			return in.Op.IsPure() && in.Parent == s.Region && !slices.Contains(ir.Kinds(in.Results), ir.Array)
		})
}

func (s rowStep) usesItems(values ...*ir.Value) bool {
	return slices.ContainsFunc(s.items, func(item *ir.Value) bool { return ir.DependsOn(values, item) })
}

// addingAlways returns the step with each sum that skips some terms adding nothing instead, so that no choice waits for the sum.
func (s rowStep) addingAlways(b *ir.Builder) rowStep {
	c := ir.NewCopier(b)
	c.Intercept = func(in *ir.Instr) bool {
		if in.Op != ir.Select || !in.Results[0].Kind.IsFloat() {
			return false
		}
		for side, total := range in.Args[1:] {
			sum := in.Args[2-side]
			if !slices.Contains(s.state, total) || !sum.Is(ir.Add) || !slices.Contains(sum.Def.Args, total) {
				continue
			}
			term := sum.Def.Args[1-slices.Index(sum.Def.Args, total)]
			if _, ok := s.stateless(in.Args[0], term); ok {
				// Only -0 leaves both zeros as they are.
				arms := []*ir.Value{c.Value(term), c.Value(term)}
				arms[side] = c.Float(total.Kind, math.Copysign(0, -1))
				c.Bind(in.Results, []*ir.Value{c.Binary(ir.Add, c.Value(total), c.Select(c.Value(in.Args[0]), arms[0], arms[1]))})
				return true
			}
		}
		return false
	}
	step := c.CopyFunction(s.Region)
	ir.Prune(step)
	return stepOf(step)
}

// terms returns the last values that follow from the items without the state.
func (s rowStep) terms() (terms []*ir.Value) {
	for in := range s.All() {
		if _, ok := s.stateless(in.Results...); ok && len(in.Results) > 0 {
			continue
		}
		for _, arg := range in.Args {
			if _, ok := s.stateless(arg); ok && !slices.Contains(terms, arg) && s.usesItems(arg) {
				terms = append(terms, arg)
			}
		}
	}
	return terms
}

// shareWork returns a source that gives the terms of a step in place of its items, and the step that takes those.
// Place gives the row and the step of an element.
func shareWork(b *ir.Builder, source, step *ir.Region, place func(k *ir.Value) []*ir.Value) (*ir.Region, *ir.Region) {
	s := stepOf(step).addingAlways(b)
	terms := s.terms()
	// Wider items leave room for fewer in a box.
	if bytes := ir.StructSize(ir.Kinds(terms)); bytes < leastItemBytes || bytes > min(2*ir.StructSize(source.Gives), mostItemBytes) {
		return source, s.Region
	}
	code, _ := s.stateless(terms...)
	loader, stepper := ir.NewCopier(b), ir.NewCopier(b)
	k := loader.Fresh(source.Params)
	source = b.Function(ir.Source, k, func() []*ir.Value {
		loader.Bind(s.items, loader.Inline(source, k...))
		loader.Bind(s.Params[:2], place(k[0]))
		loader.Instrs(code)
		return loader.Values(terms)
	})

	params := slices.Concat(stepper.Fresh(s.Params[:len(s.Params)-len(s.items)]), stepper.Fresh(terms))
	stepper.Intercept = func(in *ir.Instr) bool { return slices.Contains(code, in) && s.usesItems(in.Results...) }
	step = b.Function(ir.Step, params, func() []*ir.Value { return stepper.Inline(s.Region, stepper.Values(s.Params)...) })
	ir.Prune(step)
	return source, step
}
