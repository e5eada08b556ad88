package cpu

import "github.com/gpugen/gpugen/gen/internal/ir"

// totalOf returns the fields of what an operation combines. They are known even if Combine always faults.
func totalOf(in *ir.Instr) []ir.Kind {
	params := in.Block(ir.Combine).Params
	return ir.Kinds(params[:len(params)/2])
}

// reduce folds a range that is not empty, in sequence.
func (w *weaver) reduce(in *ir.Instr, g grid, from, to *ir.Value) values {
	if w.takesPairs(in) {
		lifted := func(k *ir.Value) values { return w.call(in, ir.Lift, w.call(in, ir.Source, values{k})) }
		step := func(k *ir.Value, total values) values {
			return w.call(in, ir.Step, total, w.call(in, ir.Source, values{k}))
		}
		return w.inPairs(w.plus(from, 1), to, lifted(from), func(k *ir.Value, total values) values {
			return w.call(in, ir.Combine, total, step(w.plus(k, 1), lifted(k)))
		}, step)
	}
	return w.walkFromFirst(in, g, from, to, w.zeros(totalOf(in)), func(k, first *ir.Value, total values) values {
		x := w.call(in, ir.Source, values{k})
		return w.choose(first, func() values { return w.call(in, ir.Lift, x) }, func() values { return w.call(in, ir.Step, total, x) })
	})
}

// reduceChunks is reduce for a range of any length.
func (w *weaver) reduceChunks(in *ir.Instr, g grid, from, to *ir.Value) values {
	if rounds(in) {
		cascade := w.cascade(in)
		return w.runs(in, from, to, w.zeros(totalOf(in)), func(run, lo, hi *ir.Value, _ values) values {
			total, last := w.reduce(in, g, lo, hi), w.equal(hi, to)
			return w.choose(w.both(last, w.equal(lo, from)), func() values { return total }, func() values { return cascade(run, total, last) })
		})
	}
	return w.chunks(from, to, w.Int(chunkSize(in)), w.zeros(totalOf(in)), func(lo, hi *ir.Value, total values) values {
		return w.extend(in, w.equal(lo, from), total, w.reduce(in, g, lo, hi))
	})
}

// extend returns left combined with right, or right alone if there is nothing before it.
func (w *weaver) extend(in *ir.Instr, alone *ir.Value, left, right values) values {
	return w.choose(alone, func() values { return right }, func() values { return w.call(in, ir.Combine, left, right) })
}

// fold reduces each part of each row, and then joins a row's parts pairwise.
func (w *weaver) fold(in *ir.Instr, rows, n *ir.Value) {
	c := w.cut(in, n)
	split, count := w.less(w.Int(1), c.parts), w.mul(rows, c.parts)
	totals := w.scratch(split, totalOf(in), count)
	w.each(count, w.workOf(in, w.Binary(ir.Min, n, c.size)), func(t *ir.Value) {
		s := w.span(c, rows, t)
		w.either(w.less(w.Int(0), n), func() {
			total := w.reduceChunks(in, w.gridOf(in).within(s.row, n), s.from, s.to)
			w.either(split, func() { w.Store(totals, t, total) }, func() { w.call(in, ir.Sink, values{s.row}, total) })
		}, func() { w.call(in, ir.Empty, values{s.row}) })
	})
	w.when(split, func() {
		w.each(rows, w.workOf(in, c.parts), func(row *ir.Value) {
			first := w.mul(row, c.parts)
			w.joinPairwise(in, totals, first, c.parts)
			w.call(in, ir.Sink, values{row}, w.Peek(totals, first))
		})
	})
}

// joinPairwise leaves the combination of count totals in the first of them.
func (w *weaver) joinPairwise(in *ir.Instr, totals, first, count *ir.Value) {
	w.leap(w.Int(1), count, nil, func(stride *ir.Value, _ values) (*ir.Value, values) {
		twice := w.add(stride, stride)
		w.leap(w.add(first, stride), w.add(first, count), nil, func(right *ir.Value, _ values) (*ir.Value, values) {
			left := w.sub(right, stride)
			w.Store(totals, left, w.call(in, ir.Combine, w.Peek(totals, left), w.Peek(totals, right)))
			return w.add(right, twice), nil
		})
		return twice, nil
	})
}

func (w *weaver) foldSegments(in *ir.Instr, segments, bound *ir.Value) {
	w.segments(in, segments, bound, func(segment, from, to *ir.Value) {
		w.either(w.less(from, to), func() {
			w.call(in, ir.Sink, values{segment}, w.reduceChunks(in, w.gridOf(in), from, to))
		}, func() { w.call(in, ir.Empty, values{segment}) })
	})
}
