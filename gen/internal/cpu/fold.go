package cpu

import (
	"slices"

	"github.com/gpugen/gpugen/gen/internal/array"
	"github.com/gpugen/gpugen/gen/internal/ir"
)

// totalOf returns the fields of what an operation combines. They are known even if Combine always faults.
func totalOf(in *ir.Instr) []ir.Kind {
	params := in.Block(ir.Combine).Params
	return ir.Kinds(params[:len(params)/2])
}

// reduce folds a range that is not empty.
func (l *lowerer) reduce(in *ir.Instr, g grid, from, to *ir.Value) values {
	if neutral := l.neutralOf(in); neutral != nil {
		return l.reduceInChains(in, g, from, to, neutral)
	}
	if l.takesPairs(in) {
		lifted := func(k *ir.Value) values { return l.call(in, ir.Lift, l.call(in, ir.Source, values{k})) }
		step := func(k *ir.Value, total values) values {
			return l.call(in, ir.Step, total, l.call(in, ir.Source, values{k}))
		}
		return l.inPairs(l.plus(from, 1), to, lifted(from), func(k *ir.Value, total values) values {
			return l.call(in, ir.Combine, total, step(l.plus(k, 1), lifted(k)))
		}, step)
	}
	return l.walkFromFirst(in, g, from, to, l.zeros(totalOf(in)), func(k, first *ir.Value, total values) values {
		return l.step(in, first, total, l.call(in, ir.Source, values{k}))
	})
}

// step returns the total with x, or that of x alone if it is the first.
func (l *lowerer) step(in *ir.Instr, first *ir.Value, total, x values) values {
	return l.choose(first, func() values { return l.call(in, ir.Lift, x) }, func() values { return l.call(in, ir.Step, total, x) })
}

// neutralOf returns a neutral element of a fold's operator, which then commutes too, or nil. The user's step need not
// accept that total, so there is none unless it is as cheap to lift each element and combine it.
func (l *lowerer) neutralOf(in *ir.Instr) values {
	cost := func(role ir.Role) int { return ir.Cost(in.Block(role).All()) }
	if cost(ir.Lift)+cost(ir.Combine) > cost(ir.Step)+1 {
		return nil
	}
	return l.Neutral(in.Block(ir.Combine))
}

// chainsOf returns how many totals take a fold's elements in turn, so that no step waits for the one before.
func chainsOf(in *ir.Instr) int {
	ops, _ := ir.FieldOps(in.Block(ir.Combine))
	switch {
	case len(ops) > 2 || !isShort(in) || !slices.ContainsFunc(totalOf(in), ir.Kind.IsFloat):
		return 1
	case len(ops) == 1 && (ops[0].Op == ir.Min || ops[0].Op == ir.Max):
		return 4 // Go takes several instructions for these, to pass on NaN
	}
	return 2
}

// reduceInChains rotates the totals, so that the loop need not be unrolled.
func (l *lowerer) reduceInChains(in *ir.Instr, g grid, from, to *ir.Value, neutral values) values {
	fields := len(neutral)
	totals := l.walk(g, from, to, slices.Repeat(neutral, chainsOf(in)), func(k *ir.Value, totals values) values {
		lifted := l.call(in, ir.Lift, l.call(in, ir.Source, values{k}))
		return slices.Concat(totals[fields:], l.call(in, ir.Combine, totals[:fields], lifted))
	})
	for len(totals) > fields {
		totals = slices.Concat(totals[2*fields:], l.call(in, ir.Combine, totals[:2*fields]))
	}
	return totals
}

// reduceChunks is reduce for a range of any length.
func (l *lowerer) reduceChunks(in *ir.Instr, g grid, from, to *ir.Value) values {
	if rounds(in) {
		cascade := l.cascade(in)
		return l.runs(in, from, to, l.zeros(totalOf(in)), func(run, lo, hi *ir.Value, _ values) values {
			total, last := l.reduce(in, g, lo, hi), l.equal(hi, to)
			return l.choose(l.both(last, l.equal(lo, from)), func() values { return total }, func() values { return cascade(run, total, last) })
		})
	}
	return l.chunks(from, to, l.Int(chunkSize(in)), l.zeros(totalOf(in)), func(lo, hi *ir.Value, total values) values {
		return l.extend(in, l.equal(lo, from), total, l.reduce(in, g, lo, hi))
	})
}

// extend returns left combined with right, or right alone if there is nothing before it.
func (l *lowerer) extend(in *ir.Instr, alone *ir.Value, left, right values) values {
	return l.choose(alone, func() values { return right }, func() values { return l.call(in, ir.Combine, left, right) })
}

// fold leaves to generated code only the loop over one run of a row.
func (l *lowerer) fold(in *ir.Instr, rows, n *ir.Value) {
	const vectorRun = 1 << 13
	run, each := chunkSize(in), l.workOf(in, l.Int(1))
	if rounds(in) {
		run = l.runLength(in)
	}
	row, from, count := l.index(), l.index(), l.length()
	body := l.function(ir.Body, values{row, from, count}, totalOf(in), func() values {
		if rows.IsInt(1) {
			row = l.Int(0)
		}
		g, first := l.lines(in).within(row, n), l.add(l.mul(row, n), from)
		if t, ok := l.termOf(in, func(j *ir.Value) *ir.Value {
			l.know(l.add(first, j), n, position{row, l.add(from, j)})
			return l.add(first, j)
		}); ok && t.Scale == nil {
			run, each.cost = vectorRun, l.Int(1)
			return values{t.Sum(l.Builder, count)}
		}
		return l.reduce(in, g, first, l.add(first, count))
	})
	l.invoke("Fold", values{rows, n, l.Int(run)}, each, body, l.copy(in, ir.Combine), l.copy(in, ir.Sink), l.copy(in, ir.Empty))
}

// termOf analyses the terms of a plain float sum, at the indices that at gives for each j.
func (l *lowerer) termOf(in *ir.Instr, at func(j *ir.Value) *ir.Value) (array.Term, bool) {
	if !in.AddsFloats() {
		return array.Term{}, false
	}
	j := l.index()
	return array.TermOf(l.Kernel, l.function(ir.Source, values{j}, totalOf(in), func() values { return l.call(in, ir.Source, values{at(j)}) }))
}

func (l *lowerer) foldSegments(in *ir.Instr, segments, bound *ir.Value) {
	l.segments(in, segments, bound, func(segment, from, to *ir.Value) {
		l.either(l.less(from, to), func() {
			l.call(in, ir.Sink, values{segment}, l.reduceChunks(in, l.lines(in), from, to))
		}, func() { l.call(in, ir.Empty, values{segment}) })
	})
}
