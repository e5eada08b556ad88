package schedule

import (
	"slices"

	"github.com/gpugen/gpugen/gen/internal/array"
	"github.com/gpugen/gpugen/gen/internal/ir"
	"github.com/gpugen/gpugen/gen/internal/trips"
)

// A rowLoop is a loop in a launch's source that steps along a row of its own, as often for every element of the launch.
type rowLoop struct {
	*ir.Kernel
	launch, scope, loop *ir.Instr
	source              *ir.Region
	trips.Counter
	// loads walk the row, and prelude computes what the loop uses of the source.
	loads, prelude []*ir.Instr
	// columns is set if neighbouring rows, not steps, load neighbouring elements.
	columns bool
}

// StageRowLoop gives the first such loop of a launch a launch of its own, whose loads coalesce. It returns the loop, or nil.
func StageRowLoop(k *ir.Kernel, launch *ir.Instr) *ir.Instr {
	source := launch.Region(ir.Source)
	if launch.Op != ir.Map && launch.Op != ir.Fold || launch.IsSingle() || ir.Any(source.All(), func(in *ir.Instr) bool { return in.Op.IsParallel() }) {
		return nil
	}
	for _, in := range source.Instrs {
		if in.Op == ir.Scope && in.Regions[0].Last().Op == ir.Loop {
			l := &rowLoop{Kernel: k, launch: launch, scope: in, loop: in.Regions[0].Last(), source: source}
			if l.isCounted() && l.standsAlone() && l.findLoads() {
				l.stage()
				return l.loop
			}
		}
		// What follows may rely on it.
		if in.Escapes() || ir.CanFault(in.All()) {
			break
		}
	}
	return nil
}

func (l *rowLoop) body() *ir.Region { return l.loop.Regions[0] }

func (l *rowLoop) outside(v *ir.Value) bool { return !l.source.Contains(v.Home()) }

// isCounted reports whether the loop counts from a constant to a bound that the host knows, and ends in no other way.
func (l *rowLoop) isCounted() (ok bool) {
	const short = 8
	if l.Counter, ok = trips.CounterOf(l.loop); !ok || !l.Alone || l.Step != 1 || l.Variable.Kind != ir.I64 || !l.Strict() {
		return false
	}
	b, first := l.Scratch(), l.First()
	bound := ir.Hoist(b, l.Bound, l.outside)
	return first.IsConst() && first.Int() >= 0 && bound != nil && bound.Range.High > short && !b.MayBeOnDevice(bound) &&
		len(l.source.Jumps()[l.scope]) == 1 && l.Test.Regions[0].Last().Target == l.scope
}

// standsAlone reports whether the loop only computes its few variables, so that it can run apart from the rest.
func (l *rowLoop) standsAlone() (ok bool) {
	const widest = 256
	harmless := func(root *ir.Instr) bool {
		return !root.Escapes() && !ir.Any(root.All(), func(in *ir.Instr) bool {
			return !in.Op.IsPure() && in != l.loop && !slices.Contains([]ir.Op{ir.Scope, ir.If, ir.Exit, ir.Continue}, in.Op)
		})
	}
	carried := l.loop.Carried()
	if len(carried) == 1 || !harmless(l.scope) || slices.Contains(ir.Kinds(carried), ir.Array) || ir.StructSize(ir.Kinds(carried)) > widest {
		return false
	}
	l.prelude, ok = ir.Slice(l.scope.Uses(), func(v *ir.Value) bool { return l.outside(v) || v.Def == nil }, harmless)
	before := l.scope.Regions[0].Instrs
	l.prelude = append(l.prelude, before[:len(before)-1]...)
	return ok && !slices.ContainsFunc(l.prelude, func(in *ir.Instr) bool { return !harmless(in) })
}

// Narrower items are faster in vectors.
const leastItemBytes, mostItemBytes = 4, 32

// findLoads finds the loads that every iteration makes of the next element of the row.
func (l *rowLoop) findLoads() bool {
	s, instrs := array.RegionSpace(l.Scratch(), l.source, l.body()), l.body().Instrs
	for _, in := range instrs[slices.Index(instrs, l.Test)+1:] {
		if in.Escapes() {
			break
		}
		if in.Op != ir.Load || !l.outside(in.Args[0]) {
			continue
		}
		m := s.MapOf(in.Args[1])
		if _, direct := l.stepsOf(in); !direct || m.Offset == nil || !m.IsUnit(0) && !m.IsUnit(1) || !s.IsOneToOne(m) {
			continue
		}
		if l.loads == nil || l.columns == m.IsUnit(0) {
			l.loads, l.columns = append(l.loads, in), m.IsUnit(0)
		}
	}
	bytes := ir.StructSize(ir.Kinds(l.items()))
	return bytes >= leastItemBytes && bytes <= mostItemBytes
}

// stepsOf returns the code that runs a load, given the row and the counter.
func (l *rowLoop) stepsOf(load *ir.Instr) ([]*ir.Instr, bool) {
	return ir.Slice(load.Results, func(v *ir.Value) bool { return l.outside(v) || v == l.source.Params[0] || v == l.Variable },
		func(in *ir.Instr) bool { return in == load || in.Speculable() })
}

// items returns the loaded fields that are used.
func (l *rowLoop) items() (items []*ir.Value) {
	users := l.body().Users()
	for _, load := range l.loads {
		items = append(items, slices.DeleteFunc(slices.Clone(load.Results), func(v *ir.Value) bool { return users[v] == nil })...)
	}
	return items
}

func (l *rowLoop) stage() {
	first, carried := l.First(), l.Others(l.loop.Carried())
	l.InsertBefore(l.launch, func(b *ir.Builder) {
		b.Pos = l.loop.Pos
		rows, end := b.Count(l.launch), b.Binary(ir.Max, ir.Hoist(b, l.Bound, l.outside), first)
		n, out := b.Binary(ir.Sub, end, first), b.Alloc(ir.Grid, ir.Kinds(carried), rows)
		place := func(k *ir.Value) []*ir.Value {
			if !l.columns {
				return b.Unflatten(k, []*ir.Value{rows, n})
			}
			at := b.Unflatten(k, []*ir.Value{n, rows})
			return []*ir.Value{at[1], at[0]}
		}
		source, step := shareWork(b, l.loading(b, place, first), l.stepping(b, first), place)
		regions := []*ir.Region{source, l.seeding(b), step, b.StoringSink(ir.Sink, out)}
		states := b.Launch(ir.RowLoop, ir.Attrs{Columns: l.columns}, []*ir.Value{out}, []*ir.Value{rows, n}, regions...)[0]

		// What is left of the loop is the test that ends it.
		c := ir.NewCopier(b)
		c.Intercept = func(in *ir.Instr) bool {
			if in != l.scope {
				return false
			}
			before, head, exit := in.Regions[0].Instrs, l.body().Instrs, l.Test.Regions[0].Instrs
			c.Instrs(before[:len(before)-1])
			c.Bind(append(carried, l.Variable), append(slices.Clone(c.Load(states, c.Value(l.source.Params[0]))), end))
			c.Instrs(slices.Concat(head[:slices.Index(head, l.Test)], exit[:len(exit)-1]))
			c.Bind(in.Results, c.Values(exit[len(exit)-1].Args))
			return true
		}
		l.launch.SetRegion(c.CopyFunction(l.source))
	})
}

func (l *rowLoop) loading(b *ir.Builder, place func(k *ir.Value) []*ir.Value, first *ir.Value) *ir.Region {
	k := b.Ranged(ir.Indices)
	return b.Function(ir.Source, []*ir.Value{k}, func() []*ir.Value {
		c, at := ir.NewCopier(b), place(k)
		c.Bind([]*ir.Value{l.source.Params[0], l.Variable}, []*ir.Value{at[0], b.Binary(ir.Add, at[1], first)})
		for _, load := range l.loads {
			steps, _ := l.stepsOf(load)
			c.Instrs(steps)
		}
		return c.Values(l.items())
	})
}

func (l *rowLoop) seeding(b *ir.Builder) *ir.Region {
	c := ir.NewCopier(b)
	return b.Function(ir.Seed, c.Fresh(l.source.Params), func() []*ir.Value {
		c.Instrs(l.prelude)
		return c.Values(l.Others(l.loop.Args))
	})
}

func (l *rowLoop) stepping(b *ir.Builder, first *ir.Value) *ir.Region {
	c, j := ir.NewCopier(b), b.Ranged(ir.Indices)
	params := slices.Concat(c.Fresh(l.source.Params), []*ir.Value{j}, c.Fresh(l.Others(l.loop.Carried())), c.Fresh(l.items()))
	return b.Function(ir.Step, params, func() []*ir.Value {
		c.Instrs(l.prelude)
		counter := b.Binary(ir.Add, j, first)
		b.AssumeOrder(first, counter, 0)
		c.Bind([]*ir.Value{l.Variable}, []*ir.Value{counter})
		var next [][]*ir.Value
		label := b.Open()
		c.Intercept = func(in *ir.Instr) bool {
			if in.Target == l.loop {
				next = append(next, c.Values(l.Others(in.Args)))
				b.Exit(label)
			}
			return in.Target == l.loop || in == l.Test || slices.Contains(l.loads, in)
		}
		c.Instrs(l.body().Instrs)
		return b.Close(label).MergeAll(next)
	})
}
