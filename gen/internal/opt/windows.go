package opt

import (
	"slices"

	"github.com/gpugen/gpugen/gen/internal/array"
	"github.com/gpugen/gpugen/gen/internal/ir"
	"github.com/gpugen/gpugen/gen/internal/narrow"
	"github.com/gpugen/gpugen/gen/internal/trips"
)

// smallSides are those of nearly all pooling windows and learnt filters.
var smallSides = []int{2, 3}

// unrollWindows gives a map that walks a window of run-time size versions with no loop, for small squares.
// A thread in a loop has one load in flight, and spends most of its instructions on counting.
func unrollWindows(u *Unit) {
	changed := false
	for _, launch := range u.Launches() {
		sides := windowSides(u.Kernel, launch)
		if sides == nil {
			continue
		}
		u.ReplaceInstr(launch, func(b *ir.Builder) []*ir.Value {
			b.LocateAt(launch)
			return windowVersions(b, launch, sides, smallSides)
		})
		u.remark(launch.Pos, "this map reads a window, so it has versions with no loop for 2 by 2 and 3 by 3")
		changed = true
	}
	if changed {
		simplify(u)
	}
}

func windowVersions(b *ir.Builder, launch *ir.Instr, sides []*ir.Value, lengths []int) []*ir.Value {
	if len(lengths) == 0 {
		return b.Duplicate(launch)
	}
	length := b.Int(lengths[0])
	square := b.Binary(ir.And, b.Binary(ir.Eq, sides[0], length), b.Binary(ir.Eq, sides[1], length))
	return b.Choose(square, func() []*ir.Value {
		c, unrolling := ir.NewCopier(b), narrow.Unrolling{}
		c.Bind(sides, []*ir.Value{length, length})
		c.Intercept = func(in *ir.Instr) bool {
			if in.Op == ir.Fold {
				c.Bind(in.Results, foldUnrolled(c, in, lengths[0]*lengths[0]))
				return true
			}
			return unrolling.Copy(c, in, in.Op == ir.Loop)
		}
		c.Instr(launch)
		return c.Values(launch.Results)
	}, func() []*ir.Value { return windowVersions(b, launch, sides, lengths[1:]) })
}

func foldUnrolled(c *ir.Copier, fold *ir.Instr, n int) (total []*ir.Value) {
	if fold.Seeded {
		total = c.Inline(fold.Region(ir.Empty))
	}
	for j := 0; j < n && !c.Ended(); j++ {
		if x := c.Inline(fold.Region(ir.Source), c.Int(j)); j == 0 && !fold.Seeded {
			total = apply(c, fold.Region(ir.Lift), x, nil)
		} else {
			total = apply(c, fold.Region(ir.Step), total, x)
		}
	}
	if fold.Seeded {
		return total
	}
	return apply(c, fold.Region(ir.Sink), total, nil)
}

// windowSides returns the two lengths of a map's window, if a fold or two loops walk one and the map repeats nothing else.
func windowSides(k *ir.Kernel, launch *ir.Instr) (sides []*ir.Value) {
	const mostCost = 32
	if launch.Op != ir.Map || launch.IsSingle() {
		return nil
	}
	source := launch.Region(ir.Source)
	var walks []*ir.Region
	for in := range launch.All() {
		if in != launch && (in.Op == ir.Loop || in.Op.IsParallel()) {
			if in.Op != ir.Fold && !countsFromZero(in) || !source.Contains(in.Parent) || len(walks) > 0 && !walks[0].Contains(in.Parent) {
				return nil
			}
			walks = append(walks, in.Regions[0])
		}
	}
	for _, walk := range walks {
		if in := walk.Parent; in.Op == ir.Loop {
			counter, _ := trips.CounterOf(in)
			sides = append(sides, counter.Bound)
		} else if in.Args[0].Is(ir.Mul) {
			sides = append(sides, in.Args[0].Def.Args...)
		} else {
			return nil
		}
	}
	// Only if every length becomes a constant does the unrolling end.
	if len(sides) != 2 || slices.ContainsFunc(sides, func(side *ir.Value) bool {
		return side.IsConst() || launch.Contains(side.Home()) || k.Scratch().MayBeOnDevice(side)
	}) {
		return nil
	}
	step, s := walks[len(walks)-1], array.SpaceOf(k.Scratch(), source, walks...)
	row := len(s.Axes) - 2
	if row < 1 || s.Axes[row].Owner == launch || s.Axes[row-1].Owner != launch || ir.Cost(step.All()) > mostCost {
		return nil
	}
	if !ir.Any(step.All(), func(in *ir.Instr) bool {
		if in.Op != ir.Load {
			return false
		}
		m := s.MapOf(in.Args[1])
		return m.IsUnit(row+1) && !m.Ignores(row) && !m.Ignores(row-1) && !s.Continues(m, row)
	}) {
		return nil
	}
	return sides
}

// countsFromZero reports whether a loop's iterations are numbered from 0 up to its bound, and it has one way on to the next.
func countsFromZero(loop *ir.Instr) bool {
	if loop.Op != ir.Loop {
		return false
	}
	counter, counted := trips.CounterOf(loop)
	return counted && counter.Alone && counter.Step == 1 && counter.Strict() && counter.Variable.Kind == ir.I64 && counter.First().IsInt(0) &&
		len(loop.Regions[0].Jumps()[loop]) == 1 && slices.Contains(counter.Compare.Args, counter.Bound)
}
