package opt

import (
	"slices"

	"github.com/gpugen/gpugen/gen/internal/array"
	"github.com/gpugen/gpugen/gen/internal/ir"
	"github.com/gpugen/gpugen/gen/internal/trips"
)

// A loopPair is a loop around nothing but another. Together they step through one stretch of memory, as over the pixels of an image.
type loopPair struct {
	scope, outer, inner *ir.Instr
	rows, columns       trips.Counter
	// between is the outer loop's code from its test to the inner loop.
	between []*ir.Instr
	// stretches are the loads that take the next element at each step.
	stretches []*ir.Instr
}

// collapseLoops makes one loop of each such pair in a launch's source, so that it can be staged as a loop along a row.
func collapseLoops(k *ir.Kernel, launch *ir.Instr) (collapsed bool) {
	source := launch.Region(ir.Source)
	if launch.Op != ir.Map && launch.Op != ir.Fold || launch.IsSingle() {
		return false
	}
	for _, in := range slices.Clone(source.Instrs) {
		if p := pairAt(in); p != nil && p.findStretches(k) {
			k.ReplaceInstr(in, p.collapse)
			collapsed = true
		}
	}
	return collapsed
}

// soleLoop returns the loop that a scope consists of, if that counts from zero, leaves only at its test, and then gives just its other variables.
func soleLoop(scope *ir.Instr) (*ir.Instr, trips.Counter) {
	if scope.Op != ir.Scope || !countsFromZero(scope.Regions[0].Instrs[0]) || len(scope.Regions[0].Jumps()[scope]) != 1 {
		return nil, trips.Counter{}
	}
	loop := scope.Regions[0].Instrs[0]
	counter, _ := trips.CounterOf(loop)
	if exit := counter.Test.Regions[0].Instrs[0]; exit.Target != scope || !slices.Equal(exit.Args, counter.Others(loop.Carried())) || loop.Regions[0].Last().Target != loop {
		return nil, trips.Counter{}
	}
	return loop, counter
}

func pairAt(scope *ir.Instr) *loopPair {
	p := &loopPair{scope: scope}
	if p.outer, p.rows = soleLoop(scope); p.outer == nil || scope.Escapes() || ir.CanFault(scope.All()) {
		return nil
	}
	body := p.outer.Regions[0].Instrs
	rest := slices.DeleteFunc(slices.Clone(body[:len(body)-1]), func(in *ir.Instr) bool { return in == p.rows.Test || in.Op.IsScalar() })
	if len(rest) != 1 {
		return nil
	}
	if p.inner, p.columns = soleLoop(rest[0]); p.inner == nil || rest[0].Escapes() {
		return nil
	}
	p.between = slices.DeleteFunc(slices.Clone(body[:slices.Index(body, rest[0])]), func(in *ir.Instr) bool { return in == p.rows.Test })
	kept := p.rows.Others(p.outer.Carried())
	usesKept := func(in *ir.Instr) bool {
		return slices.ContainsFunc(in.Uses(), func(v *ir.Value) bool { return slices.Contains(kept, v) })
	}
	if !slices.Equal(p.columns.Others(p.inner.Args), kept) || !slices.Equal(p.rows.Others(body[len(body)-1].Args), rest[0].Results) ||
		slices.ContainsFunc(p.between, usesKept) || slices.ContainsFunc(p.inner.Regions[0].Instrs, usesKept) {
		return nil
	}
	return p
}

// findStretches reports whether some load walks a stretch of its element's own. That also bounds the count of steps.
func (p *loopPair) findStretches(k *ir.Kernel) bool {
	step := p.inner.Regions[0]
	s := array.RegionSpace(k.Scratch(), p.scope.Parent, p.outer.Regions[0], step)
	for _, in := range step.Instrs {
		if in.Op != ir.Load || !s.Dense {
			continue
		}
		if m := s.MapOf(in.Args[1]); m.Offset != nil && m.IsUnit(2) && s.Continues(m, 1) && s.IsOneToOne(m) {
			p.stretches = append(p.stretches, in)
		}
	}
	return p.stretches != nil
}

func (p *loopPair) collapse(b *ir.Builder) []*ir.Value {
	b.LocateAt(p.inner)
	source, step, zero := p.scope.Parent, p.inner.Regions[0].Instrs, b.Int(0)
	outside := func(v *ir.Value) bool { return !source.Contains(v.Home()) }
	rows, columns := b.Binary(ir.Max, ir.Hoist(b, p.rows.Bound, outside), zero), b.Binary(ir.Max, ir.Hoist(b, p.columns.Bound, outside), zero)
	s := array.RegionSpace(b, source, p.outer.Regions[0], p.inner.Regions[0])
	starts := map[*ir.Instr]*ir.Value{}
	for _, load := range p.stretches {
		m := s.MapOf(load.Args[1])
		starts[load] = b.Binary(ir.Add, m.Offset, b.Binary(ir.Mul, m.Strides[0], source.Params[0]))
	}
	return b.Repeat(b.Binary(ir.Mul, rows, columns), p.rows.Others(p.outer.Args), func(j *ir.Value, state []*ir.Value) []*ir.Value {
		c := ir.NewCopier(b)
		c.Bind([]*ir.Value{p.rows.Variable, p.columns.Variable}, b.Unflatten(j, []*ir.Value{rows, columns}))
		c.Bind(p.columns.Others(p.inner.Carried()), state)
		c.Intercept = func(in *ir.Instr) bool {
			if start := starts[in]; start != nil {
				c.Bind(in.Results, b.Load(in.Args[0], b.Binary(ir.Add, start, j)))
			}
			return starts[in] != nil || in == p.columns.Test
		}
		c.Instrs(slices.Concat(p.between, step[:len(step)-1]))
		return c.Values(p.columns.Others(step[len(step)-1].Args))
	})
}
