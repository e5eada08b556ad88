package cpu

import (
	"slices"

	"github.com/gpugen/gpugen/gen/internal/ir"
)

// A table is where one goroutine combines its updates: the destination itself, or a part of a
// private array. Where no value is known to be neutral, seen marks the private slots that hold one.
type table struct{ slots, start, private, seen *ir.Value }

// permute shares the updates among goroutines if there are many for each slot, and then merges their tables in order.
func (l *lowerer) permute(in *ir.Instr, n, slots *ir.Value) {
	// The padding keeps two goroutines from writing to one cache line.
	const leastReuse, padding = 4, 128
	out, zero, one := l.Value(in.Outputs()[0]), l.Int(0), l.Int(1)
	switch combine := in.Block(ir.Combine); {
	case combine == nil:
		l.route("Scatter", in, n, slots, nil, func(slot *ir.Value, x values) { l.Store(out, slot, x) })
		return
	case combine.OnlyAdds() && out.Fields[0] == ir.F32:
		wide := l.array([]ir.Kind{ir.F64})
		l.route("AddUpdates", in, n, slots, values{wide}, func(slot *ir.Value, x values) {
			l.Store(wide, slot, values{l.add(l.Peek(wide, slot)[0], l.Convert(ir.F64, x[0]))})
		})
		return
	}
	stride := l.plus(slots, padding)
	parts := l.atLeast(l.Binary(ir.Min, l.workers(in, n), l.Binary(ir.Quot, n, l.mul(stride, l.Int(leastReuse)))), 1)
	c, room := cut{n, l.plus(l.Binary(ir.Quot, n, parts), 1), parts}, l.mul(l.plus(parts, -1), stride)
	tables := l.Alloc(ir.Grid, out.Fields, room)
	var seen *ir.Value
	if !zeroIsNeutral(in.Block(ir.Combine)) {
		seen = l.Alloc(ir.Grid, []ir.Kind{ir.Bool}, room)
	}
	update := func(t table, s span) { l.update(in, t, s.from, s.to) }
	if rounds(in) {
		logOf := l.swapLogs(in, c)
		update = func(t table, s span) { l.updateInRuns(in, t, logOf(s.part), s.from, s.to) }
	}
	l.each(parts, l.workOf(in, c.size), func(part *ir.Value) {
		private := l.less(zero, part)
		start, s := l.mul(l.atLeast(l.plus(part, -1), 0), stride), l.span(c, one, part)
		l.when(private, func() { l.clear(table{tables, start, private, seen}, slots) })
		if !isShort(in) {
			update(table{l.Select(private, tables, out), start, private, seen}, s)
			return
		}
		l.either(private,
			func() { update(table{tables, start, l.Boolean(true), seen}, s) },
			func() { update(table{slots: out, start: zero}, s) })
	})
	l.when(l.less(one, parts), func() {
		l.each(slots, l.workOf(in, parts), func(slot *ir.Value) {
			l.stride(slot, room, nil, func(at *ir.Value, _ values) (*ir.Value, values) {
				held := l.Boolean(true)
				if seen != nil {
					held = l.Peek(seen, at)[0]
				}
				l.when(held, func() { l.Store(out, slot, l.call(in, ir.Combine, l.Peek(out, slot), l.Peek(tables, at))) })
				return l.add(at, stride), nil
			})
		})
	})
}

// route leaves a permute to a routine that takes two loops over a range of updates: one that applies them, with
// some parameters of its own, and one that lists them for the goroutines that own their slots.
func (l *lowerer) route(routine string, in *ir.Instr, n, slots *ir.Value, params values, apply func(slot *ir.Value, x values)) {
	out := l.Value(in.Outputs()[0])
	updates := func(role ir.Role, params values, visit func(i *ir.Value, update values)) *ir.Block {
		from, count := l.index(), l.length()
		return l.procedure(role, append(params, from, count), func() {
			l.walk(l.lines(in), from, l.add(from, count), nil, stateless(func(k *ir.Value) { visit(l.sub(k, from), l.call(in, ir.Source, values{k})) }))
		})
	}
	listed, listedValues := l.array([]ir.Kind{ir.I64}), l.array(out.Fields)
	call := l.invoke(routine, values{n, slots}, l.workOf(in, l.Int(1)),
		updates(ir.Body, params, func(_ *ir.Value, update values) {
			l.when(l.Binary(ir.Le, l.Int(0), update[0]), func() { apply(update[0], update[1:]) })
		}),
		updates(ir.Source, values{listed, listedValues}, func(i *ir.Value, update values) {
			l.Store(listed, i, update[:1])
			l.Store(listedValues, i, update[1:])
		}))
	call.Args = append(call.Args, out)
}

func zeroIsNeutral(combine *ir.Block) bool {
	ops, fieldwise := ir.FieldOps(combine)
	return fieldwise && !slices.ContainsFunc(ops, func(in *ir.Instr) bool {
		return in == nil || !in.Results[0].Kind.IsInteger() || in.Op != ir.Add && in.Op != ir.Or && in.Op != ir.Xor
	})
}

func (l *lowerer) clear(t table, slots *ir.Value) {
	cleared := t.slots
	if t.seen != nil {
		cleared = t.seen
	}
	l.visit(t.start, l.add(t.start, slots), func(at *ir.Value) { l.Store(cleared, at, l.zeros(cleared.Fields)) })
}

// update applies a range of updates to a table.
func (l *lowerer) update(in *ir.Instr, t table, from, to *ir.Value) {
	l.chunks(from, to, l.Int(chunkSize(in)), nil, func(lo, hi *ir.Value, _ values) values {
		l.applyRange(in, t, lo, hi)
		return nil
	})
}

func (l *lowerer) applyRange(in *ir.Instr, t table, from, to *ir.Value) {
	l.unroll(in, l.lines(in), from, to, nil, stateless(func(k *ir.Value) {
		update := l.call(in, ir.Source, values{k})
		l.when(l.Binary(ir.Le, l.Int(0), update[0]), func() { l.apply(in, t, l.add(t.start, update[0]), update[1:]) })
	}))
}

func (l *lowerer) apply(in *ir.Instr, t table, at *ir.Value, x values) {
	l.ifHeld(t, at, x, func(old values) { l.Store(t.slots, at, l.call(in, ir.Combine, old, x)) })
}

// ifHeld calls update with the value of a slot. If the slot is vacant, it takes x instead.
func (l *lowerer) ifHeld(t table, at *ir.Value, x values, update func(old values)) {
	vacant := l.Boolean(false)
	if t.seen != nil {
		vacant = l.choose(t.private, func() values { return values{l.Unary(ir.Not, l.Peek(t.seen, at)[0])} }, func() values { return values{vacant} })[0]
	}
	l.either(vacant, func() {
		l.Store(t.slots, at, x)
		l.Store(t.seen, at, values{l.Boolean(true)})
	}, func() { update(l.Peek(t.slots, at)) })
}
