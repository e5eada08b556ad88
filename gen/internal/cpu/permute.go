package cpu

import (
	"slices"

	"github.com/gpugen/gpugen/gen/internal/ir"
)

// A table is where one goroutine combines its updates: the destination itself, or a part of a
// private array. Where no value is known to be neutral, seen marks the private slots that hold one.
type table struct{ slots, start, private, seen *ir.Value }

// permute shares the updates among goroutines if there are many for each slot, and then merges their tables in order.
func (w *weaver) permute(in *ir.Instr, n, slots *ir.Value) {
	// The padding keeps two goroutines from writing to one cache line.
	const leastReuse, padding = 4, 128
	out, zero, one := w.Value(in.Outputs()[0]), w.Int(0), w.Int(1)
	if in.Block(ir.Combine) == nil {
		w.each(one, w.workOf(in, n), func(*ir.Value) { w.update(in, table{slots: out, start: zero}, zero, n) })
		return
	}
	stride := w.plus(slots, padding)
	parts := w.atLeast(w.Binary(ir.Min, w.workers(in, n), w.Binary(ir.Quot, n, w.mul(stride, w.Int(leastReuse)))), 1)
	c, room := cut{n, w.plus(w.Binary(ir.Quot, n, parts), 1), parts}, w.mul(w.plus(parts, -1), stride)
	tables := w.Alloc(ir.Grid, out.Fields, room)
	var seen *ir.Value
	if !zeroIsNeutral(in.Block(ir.Combine)) {
		seen = w.Alloc(ir.Grid, []ir.Kind{ir.Bool}, room)
	}
	update := func(t table, s span) { w.update(in, t, s.from, s.to) }
	if rounds(in) {
		logOf := w.swapLogs(in, c)
		update = func(t table, s span) { w.updateInRuns(in, t, logOf(s.part), s.from, s.to) }
	}
	w.each(parts, w.workOf(in, c.size), func(part *ir.Value) {
		private := w.less(zero, part)
		start, s := w.mul(w.atLeast(w.plus(part, -1), 0), stride), w.span(c, one, part)
		w.when(private, func() { w.clear(table{tables, start, private, seen}, slots) })
		if !isShort(in) {
			update(table{w.Select(private, tables, out), start, private, seen}, s)
			return
		}
		w.either(private,
			func() { update(table{tables, start, w.Boolean(true), seen}, s) },
			func() { update(table{slots: out, start: zero}, s) })
	})
	w.when(w.less(one, parts), func() {
		w.each(slots, w.workOf(in, parts), func(slot *ir.Value) {
			w.leap(slot, room, nil, func(at *ir.Value, _ values) (*ir.Value, values) {
				held := w.Boolean(true)
				if seen != nil {
					held = w.Peek(seen, at)[0]
				}
				w.when(held, func() { w.Store(out, slot, w.call(in, ir.Combine, w.Peek(out, slot), w.Peek(tables, at))) })
				return w.add(at, stride), nil
			})
		})
	})
}

func zeroIsNeutral(combine *ir.Block) bool {
	ops, fieldwise := ir.FieldOps(combine)
	return fieldwise && !slices.ContainsFunc(ops, func(in *ir.Instr) bool {
		return in == nil || !in.Results[0].Kind.IsInteger() || in.Op != ir.Add && in.Op != ir.Or && in.Op != ir.Xor
	})
}

func (w *weaver) clear(t table, slots *ir.Value) {
	cleared := t.slots
	if t.seen != nil {
		cleared = t.seen
	}
	w.visit(t.start, w.add(t.start, slots), func(at *ir.Value) { w.Store(cleared, at, w.zeros(cleared.Fields)) })
}

// update applies a range of updates to a table.
func (w *weaver) update(in *ir.Instr, t table, from, to *ir.Value) {
	w.chunks(from, to, w.Int(chunkSize(in)), nil, func(lo, hi *ir.Value, _ values) values {
		w.applyRange(in, t, lo, hi)
		return nil
	})
}

func (w *weaver) applyRange(in *ir.Instr, t table, from, to *ir.Value) {
	w.hurry(in, w.gridOf(in), from, to, nil, stateless(func(k *ir.Value) {
		update := w.call(in, ir.Source, values{k})
		w.when(w.Binary(ir.Le, w.Int(0), update[0]), func() { w.apply(in, t, w.add(t.start, update[0]), update[1:]) })
	}))
}

func (w *weaver) apply(in *ir.Instr, t table, at *ir.Value, x values) {
	if in.Block(ir.Combine) == nil {
		w.Store(t.slots, at, x)
		return
	}
	w.ifHeld(t, at, x, func(old values) { w.Store(t.slots, at, w.call(in, ir.Combine, old, x)) })
}

// ifHeld calls update with the value of a slot. If the slot is vacant, it takes x instead.
func (w *weaver) ifHeld(t table, at *ir.Value, x values, update func(old values)) {
	vacant := w.Boolean(false)
	if t.seen != nil {
		vacant = w.choose(t.private, func() values { return values{w.Unary(ir.Not, w.Peek(t.seen, at)[0])} }, func() values { return values{vacant} })[0]
	}
	w.either(vacant, func() {
		w.Store(t.slots, at, x)
		w.Store(t.seen, at, values{w.Boolean(true)})
	}, func() { update(w.Peek(t.slots, at)) })
}
