package cpu

import (
	"slices"

	"github.com/gpugen/gpugen/gen/internal/ir"
)

func isExclusive(in *ir.Instr) bool { return in.Block(ir.Seed) != nil }

// seed returns what comes before a row: zeros that are never read, unless the scan is exclusive.
func (w *weaver) seed(in *ir.Instr) values {
	if isExclusive(in) {
		return w.call(in, ir.Seed)
	}
	return w.zeros(totalOf(in))
}

// scan gives each row to a goroutine. If that would leave some idle, a first pass finds what comes
// before each part of a row, and the parts are then scanned apart. Both ways group alike.
func (w *weaver) scan(in *ir.Instr, rows, n *ir.Value) {
	c := w.cut(in, n)
	if rounds(in) {
		c = w.cutInto(n, w.Int(w.runLength(in)))
	}
	apart := w.both(w.less(w.Int(1), c.parts), w.Binary(ir.Le, w.add(rows, rows), w.workers(in, w.mul(rows, n))))
	carries := w.scratch(apart, totalOf(in), w.mul(rows, c.parts))
	w.when(apart, func() { w.findCarries(in, carries, c, rows) })

	shares := cut{n, w.Select(apart, c.size, n), w.Select(apart, c.parts, w.Int(1))}
	w.each(w.mul(rows, shares.parts), w.workOf(in, shares.size), func(t *ir.Value) {
		s := w.span(shares, rows, t)
		before := w.choose(w.equal(s.part, w.Int(0)), func() values { return w.seed(in) }, func() values { return w.Peek(carries, w.plus(t, -1)) })
		total := w.scanRange(in, w.gridOf(in).within(s.row, n), s, c.size, before)
		if in.Block(ir.Total) != nil {
			w.when(w.equal(s.to, w.add(s.start, n)), func() { w.call(in, ir.Total, values{s.row}, total) })
		}
	})
}

// findCarries stores, for each part, the combination of its row up to the part's end.
func (w *weaver) findCarries(in *ir.Instr, carries *ir.Value, c cut, rows *ir.Value) {
	w.each(w.mul(rows, c.parts), w.workOf(in, c.size), func(t *ir.Value) {
		s := w.span(c, rows, t)
		total, _ := w.accumulate(in, w.gridOf(in).within(s.row, c.n), s.from, s.to, nil, func(*ir.Value, values, values) values { return nil })
		w.Store(carries, t, total)
	})
	w.each(rows, w.workOf(in, c.parts), func(row *ir.Value) {
		first := w.mul(row, c.parts)
		if rounds(in) {
			cascade, seed := w.cascade(in), w.seed(in)
			w.visit(w.Int(0), c.parts, func(run *ir.Value) {
				t := w.add(first, run)
				w.Store(carries, t, w.carryAfter(in, cascade, seed, run, w.Peek(carries, t)))
			})
			return
		}
		w.loop(first, w.add(first, c.parts), w.seed(in), func(t *ir.Value, carry values) values {
			carry = w.extend(in, w.both(w.equal(t, first), w.Boolean(!isExclusive(in))), carry, w.Peek(carries, t))
			w.Store(carries, t, carry)
			return carry
		})
	})
}

// carryAfter takes the total of the next run of a row, and returns what comes before the run after it.
func (w *weaver) carryAfter(in *ir.Instr, cascade ir.Entrance, seed values, run *ir.Value, total values) values {
	return w.extend(in, w.Boolean(!isExclusive(in)), seed, cascade(run, total, w.Boolean(true)))
}

// put gives the sink the result at k, of the totals without and with that element. It returns the latter.
func (w *weaver) put(in *ir.Instr, k *ir.Value, without, with values) values {
	if isExclusive(in) {
		w.call(in, ir.Sink, values{k}, without)
	} else {
		w.call(in, ir.Sink, values{k}, with)
	}
	return with
}

// startsAlone returns whether nothing, not even a seed, comes before element k of a span's row.
func (w *weaver) startsAlone(in *ir.Instr, s span, k *ir.Value) *ir.Value {
	return w.both(w.equal(k, s.start), w.Boolean(!isExclusive(in)))
}

// scanRange scans a span, given what comes before it, and returns the total at its end.
func (w *weaver) scanRange(in *ir.Instr, g grid, s span, size *ir.Value, before values) values {
	if rounds(in) {
		return w.scanRuns(in, g, s, before)
	}
	return w.chunks(s.from, s.to, size, before, func(lo, hi *ir.Value, before values) values {
		alone := w.startsAlone(in, s, lo)
		return w.walkFromFirst(in, g, lo, hi, before, func(k, first *ir.Value, last values) values {
			return w.put(in, k, last, w.extend(in, w.both(first, alone), last, w.call(in, ir.Source, values{k})))
		})
	})
}

// scanRuns is scanRange for an operator that rounds, and a span that is one run or a whole row.
// Elements are combined within their run first, and only then with the rest: that is the grouping
// of findCarries, and it keeps small elements from vanishing in a large sum.
func (w *weaver) scanRuns(in *ir.Instr, g grid, s span, start values) values {
	cascade, width := w.cascade(in), len(start)
	return w.runs(in, s.from, s.to, start, func(run, lo, hi *ir.Value, before values) values {
		scanRun := func(alone *ir.Value) values {
			total, last := w.accumulate(in, g, lo, hi, before, func(k *ir.Value, total, last values) values {
				return w.put(in, k, last, w.extend(in, alone, before, total))
			})
			return slices.Concat(total, last)
		}
		var both values
		if alone := w.startsAlone(in, s, lo); isShort(in) {
			both = w.choose(alone, func() values { return scanRun(w.Boolean(true)) }, func() values { return scanRun(w.Boolean(false)) })
		} else {
			both = scanRun(alone)
		}
		return w.choose(w.equal(hi, s.to), func() values { return both[width:] }, func() values { return w.carryAfter(in, cascade, start, run, both[:width]) })
	})
}

// accumulate combines a range that is not empty, and shows the total up to each element to see, which carries a state.
func (w *weaver) accumulate(in *ir.Instr, g grid, lo, hi *ir.Value, state values, see func(k *ir.Value, total, state values) values) (total, last values) {
	width := len(totalOf(in))
	single := func(k, first *ir.Value, both values) values {
		total := w.extend(in, first, both[:width], w.call(in, ir.Source, values{k}))
		return slices.Concat(total, see(k, total, both[width:]))
	}
	both := slices.Concat(w.zeros(totalOf(in)), state)
	if !w.takesPairs(in) {
		both = w.walkFromFirst(in, g, lo, hi, both, single)
		return both[:width], both[width:]
	}
	both = w.inPairs(w.plus(lo, 1), hi, single(lo, w.Boolean(true), both), func(k *ir.Value, both values) values {
		x, y := w.call(in, ir.Source, values{k}), w.call(in, ir.Source, values{w.plus(k, 1)})
		state := see(k, w.call(in, ir.Combine, both[:width], x), both[width:])
		total := w.call(in, ir.Combine, both[:width], w.call(in, ir.Combine, x, y))
		return slices.Concat(total, see(w.plus(k, 1), total, state))
	}, func(k *ir.Value, both values) values { return single(k, w.Boolean(false), both) })
	return both[:width], both[width:]
}

func (w *weaver) scanSegments(in *ir.Instr, segments, n *ir.Value) {
	w.segments(in, segments, n, func(_, from, to *ir.Value) {
		w.scanRange(in, w.gridOf(in), span{start: from, from: from, to: to}, w.Int(chunkSize(in)), w.seed(in))
	})
}
