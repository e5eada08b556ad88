package cpu

import (
	"slices"

	"github.com/gpugen/gpugen/gen/internal/ir"
)

func isExclusive(in *ir.Instr) bool { return in.Block(ir.Seed) != nil }

// seed returns what comes before a row: zeros that are never read, unless the scan is exclusive.
func (l *lowerer) seed(in *ir.Instr) values {
	if isExclusive(in) {
		return l.call(in, ir.Seed)
	}
	return l.zeros(totalOf(in))
}

// scan gives each row to a goroutine. If that would leave some idle, a first pass finds what comes
// before each part of a row, and the parts are then scanned apart. Both ways group alike.
func (l *lowerer) scan(in *ir.Instr, rows, n *ir.Value) {
	c := l.cut(in, n)
	if rounds(in) {
		c = l.cutInto(n, l.Int(l.runLength(in)))
	}
	apart := l.both(l.less(l.Int(1), c.parts), l.Binary(ir.Le, l.add(rows, rows), l.workers(in, l.mul(rows, n))))
	carries := l.scratch(apart, totalOf(in), l.mul(rows, c.parts))
	l.when(apart, func() { l.findCarries(in, carries, c, rows) })

	shares := cut{n, l.Select(apart, c.size, n), l.Select(apart, c.parts, l.Int(1))}
	l.each(l.mul(rows, shares.parts), l.workOf(in, shares.size), func(t *ir.Value) {
		s := l.span(shares, rows, t)
		before := l.choose(l.equal(s.part, l.Int(0)), func() values { return l.seed(in) }, func() values { return l.Peek(carries, l.plus(t, -1)) })
		total := l.scanRange(in, l.lines(in).within(s.row, n), s, c.size, before)
		if in.Block(ir.Total) != nil {
			l.when(l.equal(s.to, l.add(s.start, n)), func() { l.call(in, ir.Total, values{s.row}, total) })
		}
	})
}

// findCarries stores, for each part, the combination of its row up to the part's end.
func (l *lowerer) findCarries(in *ir.Instr, carries *ir.Value, c cut, rows *ir.Value) {
	l.each(l.mul(rows, c.parts), l.workOf(in, c.size), func(t *ir.Value) {
		s := l.span(c, rows, t)
		total, _ := l.accumulate(in, l.lines(in).within(s.row, c.n), s.from, s.to, nil, func(*ir.Value, values, values) values { return nil })
		l.Store(carries, t, total)
	})
	l.each(rows, l.workOf(in, c.parts), func(row *ir.Value) {
		first := l.mul(row, c.parts)
		if rounds(in) {
			cascade, seed := l.cascade(in), l.seed(in)
			l.visit(l.Int(0), c.parts, func(run *ir.Value) {
				t := l.add(first, run)
				l.Store(carries, t, l.carryAfter(in, cascade, seed, run, l.Peek(carries, t)))
			})
			return
		}
		l.loop(first, l.add(first, c.parts), l.seed(in), func(t *ir.Value, carry values) values {
			carry = l.extend(in, l.both(l.equal(t, first), l.Boolean(!isExclusive(in))), carry, l.Peek(carries, t))
			l.Store(carries, t, carry)
			return carry
		})
	})
}

// carryAfter takes the total of the next run of a row, and returns what comes before the run after it.
func (l *lowerer) carryAfter(in *ir.Instr, cascade ir.Entrance, seed values, run *ir.Value, total values) values {
	return l.extend(in, l.Boolean(!isExclusive(in)), seed, cascade(run, total, l.Boolean(true)))
}

// put gives the sink the result at k, of the totals without and with that element. It returns the latter.
func (l *lowerer) put(in *ir.Instr, k *ir.Value, without, with values) values {
	if isExclusive(in) {
		l.call(in, ir.Sink, values{k}, without)
	} else {
		l.call(in, ir.Sink, values{k}, with)
	}
	return with
}

// startsAlone returns whether nothing, not even a seed, comes before element k of a span's row.
func (l *lowerer) startsAlone(in *ir.Instr, s span, k *ir.Value) *ir.Value {
	return l.both(l.equal(k, s.start), l.Boolean(!isExclusive(in)))
}

// scanRange scans a span, given what comes before it, and returns the total at its end.
func (l *lowerer) scanRange(in *ir.Instr, g grid, s span, size *ir.Value, before values) values {
	if rounds(in) {
		return l.scanRuns(in, g, s, before)
	}
	return l.chunks(s.from, s.to, size, before, func(lo, hi *ir.Value, before values) values {
		alone := l.startsAlone(in, s, lo)
		return l.walkFromFirst(in, g, lo, hi, before, func(k, first *ir.Value, last values) values {
			return l.put(in, k, last, l.extend(in, l.both(first, alone), last, l.call(in, ir.Source, values{k})))
		})
	})
}

// scanRuns is scanRange for an operator that rounds, and a span that is one run or a whole row.
// Elements are combined within their run first, and only then with the rest: that is the grouping
// of findCarries, and it keeps small elements from vanishing in a large sum.
func (l *lowerer) scanRuns(in *ir.Instr, g grid, s span, start values) values {
	cascade, width := l.cascade(in), len(start)
	return l.runs(in, s.from, s.to, start, func(run, lo, hi *ir.Value, before values) values {
		scanRun := func(alone *ir.Value) values {
			total, last := l.accumulate(in, g, lo, hi, before, func(k *ir.Value, total, last values) values {
				return l.put(in, k, last, l.extend(in, alone, before, total))
			})
			return slices.Concat(total, last)
		}
		var both values
		if alone := l.startsAlone(in, s, lo); isShort(in) {
			both = l.choose(alone, func() values { return scanRun(l.Boolean(true)) }, func() values { return scanRun(l.Boolean(false)) })
		} else {
			both = scanRun(alone)
		}
		return l.choose(l.equal(hi, s.to), func() values { return both[width:] }, func() values { return l.carryAfter(in, cascade, start, run, both[:width]) })
	})
}

// accumulate combines a range that is not empty, and shows the total up to each element to see, which carries a state.
func (l *lowerer) accumulate(in *ir.Instr, g grid, lo, hi *ir.Value, state values, see func(k *ir.Value, total, state values) values) (total, last values) {
	width := len(totalOf(in))
	single := func(k, first *ir.Value, both values) values {
		total := l.extend(in, first, both[:width], l.call(in, ir.Source, values{k}))
		return slices.Concat(total, see(k, total, both[width:]))
	}
	both := slices.Concat(l.zeros(totalOf(in)), state)
	if !l.takesPairs(in) {
		both = l.walkFromFirst(in, g, lo, hi, both, single)
		return both[:width], both[width:]
	}
	both = l.inPairs(l.plus(lo, 1), hi, single(lo, l.Boolean(true), both), func(k *ir.Value, both values) values {
		x, y := l.call(in, ir.Source, values{k}), l.call(in, ir.Source, values{l.plus(k, 1)})
		state := see(k, l.call(in, ir.Combine, both[:width], x), both[width:])
		total := l.call(in, ir.Combine, both[:width], l.call(in, ir.Combine, x, y))
		return slices.Concat(total, see(l.plus(k, 1), total, state))
	}, func(k *ir.Value, both values) values { return single(k, l.Boolean(false), both) })
	return both[:width], both[width:]
}

func (l *lowerer) scanSegments(in *ir.Instr, segments, n *ir.Value) {
	l.segments(in, segments, n, func(_, from, to *ir.Value) {
		l.scanRange(in, l.lines(in), span{start: from, from: from, to: to}, l.Int(chunkSize(in)), l.seed(in))
	})
}
