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
	return ir.Any(in.All(), func(part *ir.Instr) bool { return part.Op == ir.Loop || part.Op == ir.Strip })
}

// workOf is the work of so many elements of an operation.
func (l *lowerer) workOf(in *ir.Instr, elements *ir.Value) work {
	const plenty = 1 << 30
	return work{l.mul(l.Binary(ir.Min, elements, l.Int(plenty)), l.Int(costOf(in))), hasLoop(in)}
}

// task shares ranges of [0, n) among goroutines.
func (l *lowerer) task(n *ir.Value, each work, body func(lo, hi *ir.Value)) {
	pos, params := l.Pos, values{l.Ranged(ir.Indices), l.Ranged(ir.Lengths)}
	block := l.Function(ir.Body, params, func() values {
		return l.unlessEnded(func() values {
			body(params[0], params[1])
			return nil
		})
	})
	l.Append(&ir.Instr{
		Op: ir.Task, Pos: pos, Attrs: ir.Attrs{Level: ir.Grid, Uneven: each.uneven},
		Args: values{n, each.cost}, Blocks: []*ir.Block{block},
	})
}

// each is a task that takes its indices one by one.
func (l *lowerer) each(n *ir.Value, each work, body func(i *ir.Value)) {
	l.task(n, each, func(lo, hi *ir.Value) {
		if n.IsInt(1) {
			body(l.Int(0))
		} else {
			l.visit(lo, hi, body)
		}
	})
}

// workers returns how many goroutines n elements of an operation deserve.
func (l *lowerer) workers(in *ir.Instr, n *ir.Value) *ir.Value {
	return l.Produce(ir.Workers, ir.Attrs{}, l.NewValue(ir.I64), n, l.Int(costOf(in)))
}

// scratch returns an array that has its count only if it is needed.
func (l *lowerer) scratch(needed *ir.Value, fields []ir.Kind, count *ir.Value) *ir.Value {
	return l.Alloc(ir.Grid, fields, l.Select(needed, count, l.Int(0)))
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

func (l *lowerer) cut(in *ir.Instr, n *ir.Value) cut {
	const mostParts = 1 << 16
	size := l.atLeast(l.Binary(ir.Quot, l.atLeast(n, 0), l.Int(mostParts)), chunkSize(in))
	if l.RangeOf(n).High <= int64(chunkSize(in)) {
		return cut{n, size, l.Int(1)}
	}
	return l.cutInto(n, size)
}

func (l *lowerer) cutInto(n, size *ir.Value) cut {
	return cut{n, size, l.plus(l.Binary(ir.Quot, l.atLeast(l.plus(n, -1), 0), size), 1)}
}

// A span is one part of one row, in flat indices.
type span struct{ row, part, start, from, to *ir.Value }

// span finds the t-th of the parts of all rows.
func (l *lowerer) span(c cut, rows, t *ir.Value) (s span) {
	if s.row = l.Int(0); !rows.IsInt(1) {
		s.row = l.choose(l.equal(c.parts, l.Int(1)), func() values { return values{t} }, func() values { return values{l.Binary(ir.Quot, t, c.parts)} })[0]
	}
	s.part, s.start = l.sub(t, l.mul(s.row, c.parts)), l.mul(s.row, c.n)
	s.from = l.add(s.start, l.mul(s.part, c.size))
	s.to = l.upTo(s.from, c.size, l.add(s.start, c.n))
	return s
}

// chunks takes a long range piece by piece, and gives up between pieces if the call has ended.
func (l *lowerer) chunks(from, to, size *ir.Value, state values, body func(lo, hi *ir.Value, state values) values) values {
	return l.stride(from, to, state, func(lo *ir.Value, state values) (*ir.Value, values) {
		l.when(l.less(from, lo), func() { l.Effect(ir.Poll, ir.Attrs{}) })
		hi := l.upTo(lo, size, to)
		return hi, body(lo, hi, state)
	})
}
