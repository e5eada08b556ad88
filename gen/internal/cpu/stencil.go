package cpu

import (
	"slices"

	"github.com/gpugen/gpugen/gen/internal/ir"
)

// stencil runs along the part of each line whose taps are all inside, and takes the rest one by one.
func (w *weaver) stencil(in *ir.Instr, dims values) {
	n, last := dims[0], len(dims)-1
	for _, dim := range dims[1:] {
		n = w.mul(n, dim)
	}
	read := w.tapSource(in, n)
	low, high := haloOf(in.Taps, len(dims))
	each := work{w.Int(costOf(in) + len(in.Taps)), hasLoop(in)}
	w.task(n, each, func(lo, hi *ir.Value) {
		w.leap(lo, hi, nil, func(k *ir.Value, _ values) (*ir.Value, values) {
			inside, line, rest := w.Boolean(true), grid{dims[last], w.Int(0)}, k
			for axis := last; axis >= 0; axis-- {
				at := rest
				if axis > 0 {
					rest = w.Binary(ir.Quot, at, dims[axis])
					at = w.sub(at, w.mul(rest, dims[axis]))
				}
				if axis == last && axis > 0 {
					line.row = rest
				}
				inside = w.both(inside, w.both(w.Binary(ir.Le, w.Int(low[axis]), at), w.less(at, w.plus(dims[axis], -high[axis]))))
			}
			return w.choose(inside, func() values {
				end := w.Binary(ir.Min, hi, w.plus(w.add(w.mul(line.row, line.width), line.width), -high[last]))
				w.walk(line, k, end, nil, stateless(func(k *ir.Value) { w.interior(in, dims, line, k, read) }))
				return values{end}
			}, func() values {
				w.locate(line, k)
				w.call(in, ir.Sink, values{k}, w.call(in, ir.Border, values{k}))
				return values{w.plus(k, 1)}
			})[0], nil
		})
	})
}

// tapSource returns the way to read a stencil's input, which it stores if that is cheaper than computing each tap.
func (w *weaver) tapSource(in *ir.Instr, n *ir.Value) func(k *ir.Value) values {
	const storeCost = 48
	source := in.Block(ir.Source)
	if (ir.Cost(source.All())-2)*(len(in.Taps)-1) <= storeCost || len(in.Taps) == 0 || ir.CanFault(source.All()) {
		return func(k *ir.Value) values { return w.call(in, ir.Source, values{k}) }
	}
	stored := w.Alloc(ir.Grid, in.Block(ir.Source).Gives, n)
	w.stage(in, n, stored, func(k *ir.Value) values { return w.call(in, ir.Source, values{k}) })
	stored = w.Seal(ir.Grid, stored)
	return func(k *ir.Value) values { return w.Load(stored, k) }
}

// haloOf returns how far the taps reach below and above the centre on each axis.
func haloOf(taps [][]int, rank int) (low, high []int) {
	low, high = make([]int, rank), make([]int, rank)
	for _, tap := range taps {
		for axis, offset := range tap {
			low[axis], high[axis] = max(low[axis], -offset), max(high[axis], offset)
		}
	}
	return low, high
}

func (w *weaver) interior(in *ir.Instr, dims values, line grid, k *ir.Value, read func(k *ir.Value) values) {
	last, args := len(dims)-1, values{k}
	for _, tap := range in.Taps {
		lines := w.Int(0)
		for axis, offset := range tap[:last] {
			lines = w.plus(w.mul(lines, dims[axis]), offset)
		}
		at := w.plus(w.add(k, w.mul(lines, line.width)), tap[last])
		w.know(at, line.width, position{w.add(line.row, lines), w.plus(w.sub(k, w.mul(line.row, line.width)), tap[last])})
		args = slices.Concat(args, read(at))
	}
	w.call(in, ir.Sink, values{k}, w.call(in, ir.Interior, args))
}
