package cpu

import "github.com/gpugen/gpugen/gen/internal/ir"

// work estimates what one index of a task takes.
type work struct {
	cost *ir.Value
	// uneven says that the cost is a guess, so the runtime must go by the clock.
	uneven bool
}

// costOf estimates the instructions that an operation spends on an element.
func costOf(in *ir.Instr) (cost int) {
	for _, block := range in.Blocks {
		if block.Role != ir.Border {
			cost += ir.Cost(block.All())
		}
	}
	return min(cost+1, 1<<16)
}

func hasLoop(in *ir.Instr) bool {
	return ir.Any(in.All(), func(part *ir.Instr) bool { return part.Op == ir.Loop })
}

// workOf is the work of so many elements of an operation.
func (w *weaver) workOf(in *ir.Instr, elements *ir.Value) work {
	const plenty = 1 << 30
	return work{w.mul(w.Binary(ir.Min, elements, w.Int(plenty)), w.Int(costOf(in))), hasLoop(in)}
}

// task shares ranges of [0, n) among goroutines.
func (w *weaver) task(n *ir.Value, each work, body func(lo, hi *ir.Value)) {
	pos, params := w.Pos, values{w.Ranged(ir.Indices), w.Ranged(ir.Lengths)}
	block := w.Function(ir.Body, params, func() values {
		return w.unlessEnded(func() values {
			body(params[0], params[1])
			return nil
		})
	})
	w.Append(&ir.Instr{
		Op: ir.Task, Pos: pos, Attrs: ir.Attrs{Level: ir.Grid, Uneven: each.uneven},
		Args: values{n, each.cost}, Blocks: []*ir.Block{block},
	})
}

// each is a task that takes its indices one by one.
func (w *weaver) each(n *ir.Value, each work, body func(i *ir.Value)) {
	w.task(n, each, func(lo, hi *ir.Value) {
		if n.IsInt(1) {
			body(w.Int(0))
		} else {
			w.visit(lo, hi, body)
		}
	})
}

// workers returns how many goroutines n elements of an operation deserve.
func (w *weaver) workers(in *ir.Instr, n *ir.Value) *ir.Value {
	return w.Produce(ir.Workers, ir.Attrs{}, w.NewValue(ir.I64), n, w.Int(costOf(in)))
}

// scratch returns an array that has its count only if it is needed.
func (w *weaver) scratch(needed *ir.Value, fields []ir.Kind, count *ir.Value) *ir.Value {
	return w.Alloc(ir.Grid, fields, w.Select(needed, count, w.Int(0)))
}

// chunkSize is how many elements pass between looks at the context.
func chunkSize(in *ir.Instr) int {
	if hasLoop(in) {
		return 32
	}
	return 2048
}

// A cut divides a row into parts of one size, but for the last. An empty row has one part.
type cut struct{ n, size, parts *ir.Value }

func (w *weaver) cut(in *ir.Instr, n *ir.Value) cut {
	const mostParts = 1 << 16
	size := w.atLeast(w.Binary(ir.Quot, w.atLeast(n, 0), w.Int(mostParts)), chunkSize(in))
	if w.RangeOf(n).High <= int64(chunkSize(in)) {
		return cut{n, size, w.Int(1)}
	}
	return w.cutInto(n, size)
}

func (w *weaver) cutInto(n, size *ir.Value) cut {
	return cut{n, size, w.plus(w.Binary(ir.Quot, w.atLeast(w.plus(n, -1), 0), size), 1)}
}

// A span is one part of one row, in flat indices.
type span struct{ row, part, start, from, to *ir.Value }

// span finds the t-th of the parts of all rows.
func (w *weaver) span(c cut, rows, t *ir.Value) (s span) {
	if s.row = w.Int(0); !rows.IsInt(1) {
		s.row = w.choose(w.equal(c.parts, w.Int(1)), func() values { return values{t} }, func() values { return values{w.Binary(ir.Quot, t, c.parts)} })[0]
	}
	s.part, s.start = w.sub(t, w.mul(s.row, c.parts)), w.mul(s.row, c.n)
	s.from = w.add(s.start, w.mul(s.part, c.size))
	s.to = w.upTo(s.from, c.size, w.add(s.start, c.n))
	return s
}

// chunks takes a long range piece by piece, and gives up between pieces if the call has ended.
func (w *weaver) chunks(from, to, size *ir.Value, state values, body func(lo, hi *ir.Value, state values) values) values {
	return w.leap(from, to, state, func(lo *ir.Value, state values) (*ir.Value, values) {
		w.when(w.less(from, lo), func() { w.Effect(ir.Poll, ir.Attrs{}) })
		hi := w.upTo(lo, size, to)
		return hi, body(lo, hi, state)
	})
}
