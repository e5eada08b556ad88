package cpu

import (
	"slices"

	"github.com/gpugen/gpugen/gen/internal/ir"
)

// filter takes one pass. It counts first to share the work, or when room for every element is too much.
func (l *lowerer) filter(in *ir.Instr, n *ir.Value) {
	const mostRoom = 1 << 30
	c, zero := l.cut(in, n), l.Int(0)
	huge := l.less(l.Int(mostRoom/ir.StructSize(in.Block(ir.Source).Gives)), n)
	apart := l.Binary(ir.Or, huge, l.less(l.Int(1), l.workers(in, n)))
	starts := l.scratch(apart, []ir.Kind{ir.I64}, c.parts)
	rooms := l.choose(apart, func() values {
		kept := l.countKept(in, starts, c)
		return values{kept, l.sub(n, kept)}
	}, func() values { return values{n, n} })
	l.resize(in, ir.Sink, rooms[0])
	l.resize(in, ir.Reject, rooms[1])

	shares := cut{n, l.Select(apart, c.size, n), l.Select(apart, c.parts, l.Int(1))}
	l.each(shares.parts, l.workOf(in, shares.size), func(t *ir.Value) {
		s := l.span(shares, l.Int(1), t)
		kept := l.choose(apart, func() values { return l.Peek(starts, t) }, func() values { return values{zero} })
		kept = l.chunks(s.from, s.to, l.Int(chunkSize(in)), kept, func(lo, hi *ir.Value, kept values) values {
			if mayStoreRejects(in) {
				return l.siftWithoutBranches(in, lo, hi, kept)
			}
			return l.walk(l.lines(in), lo, hi, kept, func(k *ir.Value, kept values) values { return values{l.sift(in, k, kept[0])} })
		})
		l.when(l.equal(s.to, n), func() { l.call(in, ir.Total, values{zero}, kept) })
	})
}

// sift stores element k, given how many before it were kept, and returns how many are kept now.
func (l *lowerer) sift(in *ir.Instr, k, kept *ir.Value) *ir.Value {
	x := l.call(in, ir.Source, values{k})
	return l.choose(l.call(in, ir.Test, x)[0], func() values {
		l.call(in, ir.Sink, values{kept}, x)
		return values{l.plus(kept, 1)}
	}, func() values {
		if in.Block(ir.Reject) != nil {
			l.call(in, ir.Reject, values{l.sub(k, kept)}, x)
		}
		return values{kept}
	})[0]
}

// mayStoreRejects reports whether it is cheap and harmless to give the sink an element that is then overwritten.
func mayStoreRejects(in *ir.Instr) bool {
	sink := in.Block(ir.Sink)
	return isShort(in) && in.Block(ir.Reject) == nil && !ir.Any(sink.All(), func(part *ir.Instr) bool {
		return !part.Speculable() && part.Op != ir.Yield && (part.Op != ir.Store || part.Args[1] != sink.Params[0])
	})
}

// siftWithoutBranches stores every element, and moves on only past those that it keeps: the processor
// cannot guess which they are. It stops at the last of them, so nothing is written beyond the result.
func (l *lowerer) siftWithoutBranches(in *ir.Instr, lo, hi *ir.Value, kept values) values {
	none := l.Int(0)
	end := l.stride(none, l.sub(hi, lo), values{lo}, func(back *ir.Value, _ values) (*ir.Value, values) {
		after := l.sub(hi, back)
		keep := l.call(in, ir.Test, l.call(in, ir.Source, values{l.plus(after, -1)}))[0]
		next := l.choose(keep, func() values { return values{hi, after} }, func() values { return values{l.plus(back, 1), lo} })
		return next[0], next[1:]
	})[0]
	return l.walk(l.lines(in), lo, end, kept, func(k *ir.Value, kept values) values {
		x := l.call(in, ir.Source, values{k})
		l.call(in, ir.Sink, kept, x)
		return values{l.add(kept[0], l.Select(l.call(in, ir.Test, x)[0], l.Int(1), none))}
	})
}

// countKept stores how many elements are kept before each part, and returns how many are in all.
func (l *lowerer) countKept(in *ir.Instr, starts *ir.Value, c cut) *ir.Value {
	zero := l.Int(0)
	l.each(c.parts, l.workOf(in, c.size), func(t *ir.Value) {
		s := l.span(c, l.Int(1), t)
		l.Store(starts, t, l.chunks(s.from, s.to, l.Int(chunkSize(in)), values{zero}, func(lo, hi *ir.Value, kept values) values {
			return l.walk(l.lines(in), lo, hi, kept, func(k *ir.Value, kept values) values {
				keep := l.call(in, ir.Test, l.call(in, ir.Source, values{k}))[0]
				return values{l.add(kept[0], l.Select(keep, l.Int(1), zero))}
			})
		}))
	})
	return l.loop(zero, c.parts, values{zero}, func(t *ir.Value, kept values) values {
		count := l.Peek(starts, t)[0]
		l.Store(starts, t, kept)
		return values{l.add(kept[0], count)}
	})[0]
}

// resize allocates anew, with count elements, the outputs that one of a filter's blocks fills.
// One that is returned may be the destination itself.
func (l *lowerer) resize(in *ir.Instr, role ir.Role, count *ir.Value) {
	if in.Block(role) == nil {
		return
	}
	used := in.Block(role).Uses()
	for i, output := range in.Outputs() {
		if !output.Is(ir.Alloc) && !output.Is(ir.Result) || !slices.Contains(used, output) {
			continue
		}
		at := slices.IndexFunc(in.Parent.Instrs, func(ret *ir.Instr) bool { return ret.Op == ir.Return && ret.Args[0] == in.Results[i] })
		if at < 0 {
			l.Bind(values{output}, values{l.Alloc(ir.Grid, output.Fields, count)})
			continue
		}
		result := ir.Attrs{Index: in.Parent.Instrs[at].Index}
		l.Bind(values{output}, values{l.Produce(ir.Result, result, l.Like(output), count, l.Zero(ir.U64))})
	}
}
