package contract

import (
	"slices"

	"github.com/gpugen/gpugen/gen/internal/array"
	"github.com/gpugen/gpugen/gen/internal/ir"
	"github.com/gpugen/gpugen/gen/internal/trips"
)

// A site is a fold, or a scope with a counted loop, that runs once for each point of a space.
type site struct {
	// sum is that accumulation. It is at itself, unless at is a scope in which only some points reach it.
	at, sum *ir.Instr
	// functions are the regions around it, outermost first. Space has their axes, which are the result's.
	functions []*ir.Region
	space     *array.Space
	// stored stands for the array of its results, until that is built.
	stored *ir.Value
	// skipped holds the instructions before it that have loops of their own, and those that use them.
	skipped map[*ir.Instr]bool
	// excluded holds the checks before it that cannot fail once the host has tested the shapes.
	excluded map[*ir.Instr]bool
}

// before returns what runs ahead of the site in one of its functions.
func (s *site) before(level int) []*ir.Instr {
	instrs, next := s.functions[level].Instrs, s.at
	if level+1 < len(s.functions) {
		next = s.functions[level+1].Parent
	}
	return instrs[:slices.Index(instrs, next)]
}

// after returns what follows the site in its function, without the Yield.
func (s *site) after() []*ir.Instr {
	instrs := s.at.Parent.Instrs
	return instrs[slices.Index(instrs, s.at)+1 : len(instrs)-1]
}

// enter binds the site's indices to a point, and copies what runs ahead of it.
func (s *site) enter(c *ir.Copier, point []*ir.Value, copyInstrs func([]*ir.Instr)) {
	other := c.Intercept
	indices := s.space.Bind(c, point)
	divisions := c.Intercept
	c.Intercept = func(in *ir.Instr) bool {
		return s.skipped[in] || s.excluded[in] || divisions(in) || other != nil && other(in)
	}
	for level, function := range s.functions {
		c.Bind(function.Params, indices[level:level+1])
		copyInstrs(s.before(level))
	}
}

// flatIndex returns the place, in the order of the result, of the point that c has entered at the first so many levels.
func (s *site) flatIndex(c *ir.Copier, levels int) *ir.Value {
	index := c.Value(s.functions[0].Params[0])
	for _, function := range s.functions[1:levels] {
		index = c.Flatten(c.Values([]*ir.Value{index, function.Params[0]}), c.Values(function.Parent.Args))
	}
	return index
}

// A countedLoop steps its counter by one, and gives some of its totals when that reaches the bound.
type countedLoop struct {
	trips.Counter
	loop *ir.Instr
	// totals are its other variables, and given the places among them of the scope's results.
	totals []*ir.Value
	given  []int
}

// loopOf returns the counted loop that a scope consists of, or nil.
func loopOf(scope *ir.Instr) *countedLoop {
	if scope.Op != ir.Scope || scope.Regions[0].Instrs[0].Op != ir.Loop || len(scope.Results) == 0 {
		return nil
	}
	loop := scope.Regions[0].Instrs[0]
	counter, counted := trips.WrappingCounterOf(loop)
	if !counted || !counter.Alone || counter.Step != 1 || counter.Variable.Kind == ir.U64 || counter.Variable.Kind != ir.I64 && counter.MayWrap() {
		return nil
	}
	l := &countedLoop{Counter: counter, loop: loop, totals: counter.Others(loop.Carried())}
	exit := counter.Test.Regions[0].Instrs[0]
	if exit.Target != scope {
		return nil
	}
	for _, result := range exit.Args {
		l.given = append(l.given, slices.Index(l.totals, result))
	}
	if slices.Contains(l.given, -1) {
		return nil
	}
	return l
}

func (l *countedLoop) firstTotals() []*ir.Value {
	return l.Others(l.loop.Args)
}

func (l *countedLoop) results(totals []*ir.Value) (results []*ir.Value) {
	for _, at := range l.given {
		results = append(results, totals[at])
	}
	return results
}

// isStraight reports whether in only computes, loads, branches and checks.
func isStraight(in *ir.Instr) bool {
	return !ir.Any(in.All(), func(part *ir.Instr) bool {
		return !part.Op.IsPure() && (!part.Op.IsControl() || part.Op == ir.Loop) || givesArray(part)
	})
}

// accumulationIn returns an accumulation itself, or the only one in branches that are otherwise straight, or nil.
func accumulationIn(in *ir.Instr) *ir.Instr {
	if accumulates(in) {
		return in
	}
	if in.Op != ir.Scope && in.Op != ir.If || givesArray(in) {
		return nil
	}
	if rest := slices.DeleteFunc(slices.Clone(in.Regions[0].Instrs), isStraight); len(rest) == 1 {
		return accumulationIn(rest[0])
	}
	return nil
}

func givesArray(in *ir.Instr) bool {
	return slices.ContainsFunc(in.Results, func(v *ir.Value) bool { return v.Kind == ir.Array })
}

// newSite returns nil unless the accumulation can run without the loops that come before it.
func (l *Launch) newSite(functions []*ir.Region, at *ir.Instr) *site {
	s := &site{at: at, sum: accumulationIn(at), functions: functions, skipped: map[*ir.Instr]bool{}, stored: l.host.NewValue(ir.Array, ir.Kinds(at.Results)...)}
	needsSkipped := func(in *ir.Instr) bool {
		return slices.ContainsFunc(in.Uses(), func(v *ir.Value) bool { return s.skipped[v.Def] })
	}
	for level := range functions {
		if level > 0 && !l.isOutside(functions[level].Parent.Args[0]) {
			return nil
		}
		for _, in := range s.before(level) {
			if l.productOf(in) == nil && (!isStraight(in) || needsSkipped(in)) {
				if s.skipped[in] = true; ir.CanFault(in.All()) {
					return nil
				}
			}
		}
	}
	if s.space = array.DenseSpaceOf(l.host, functions...); !s.space.Dense || needsSkipped(at) {
		return nil
	}
	return s
}

func (l *Launch) isOutside(v *ir.Value) bool { return !l.launch.Contains(v.Home()) }

func (l *Launch) productOf(in *ir.Instr) *product {
	if at := slices.IndexFunc(l.products, func(p *product) bool { return p.at == in }); at >= 0 {
		return l.products[at]
	}
	return nil
}

// asMap returns a Map, of no kernel, in which each element folds one row of a launch. It returns nil if the rows are not whole axes.
func asMap(b *ir.Builder, fold *ir.Instr) *ir.Instr {
	source, sink, n := fold.Region(ir.Source), fold.Region(ir.Sink), fold.Extents()[1]
	space := array.DenseSpaceOf(b, source)
	folded, whole := space.Suffix(n)
	if !whole || !space.Dense || folded == 0 || folded == len(space.Axes) {
		return nil
	}
	extents := space.Extents()
	kept, kinds := len(extents)-folded, fold.Region(ir.Combine).Gives
	row, k, total := b.Ranged(ir.Indices), b.Ranged(ir.Indices), b.Params(kinds...)
	element := b.Function(ir.Source, []*ir.Value{row}, func() []*ir.Value {
		point := b.Unflatten(row, extents[:kept])
		term := b.Function(ir.Source, []*ir.Value{k}, func() []*ir.Value {
			c := ir.NewCopier(b)
			return c.Inline(source, space.Bind(c, append(point, b.Unflatten(k, extents[kept:])...))...)
		})
		term.Gives = source.Gives
		inner := &ir.Instr{Op: ir.Fold, Args: []*ir.Value{n}, Results: b.Params(kinds...), Regions: []*ir.Region{term}}
		for _, role := range []ir.Role{ir.Lift, ir.Step, ir.Combine} {
			inner.Regions = append(inner.Regions, ir.NewCopier(b).CopyFunction(fold.Region(role)))
		}
		// The operations take no empty rows.
		inner.Regions = append(inner.Regions,
			b.Function(ir.Sink, total, func() []*ir.Value { return total }),
			b.Function(ir.Empty, nil, func() []*ir.Value { return b.Zeros(kinds) }))
		b.LocateAt(fold)
		return b.Append(inner).Results
	})
	b.Launch(ir.Map, ir.Attrs{Guards: fold.Guards}, fold.Outputs(), fold.Extents()[:1], element, ir.NewCopier(b).CopyFunction(sink))
	return b.Current().Last()
}
