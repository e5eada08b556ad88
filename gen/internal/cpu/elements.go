package cpu

import "github.com/gpugen/gpugen/gen/internal/ir"

// elements runs a Map or a ForAll.
func (w *weaver) elements(in *ir.Instr, n *ir.Value) {
	element := func(k *ir.Value) {
		if in.Op == ir.ForAll {
			w.call(in, ir.Body, values{k})
		} else {
			w.call(in, ir.Sink, values{k}, w.call(in, ir.Source, values{k}))
		}
	}
	one := w.workOf(in, w.Int(1))
	switch {
	case !n.IsInt(1):
		w.task(n, one, func(lo, hi *ir.Value) { w.walk(w.gridOf(in), lo, hi, nil, stateless(element)) })
	case one.uneven || ir.CanFault(in.All()):
		w.each(n, one, element)
	default:
		element(w.Int(0))
	}
}

// segments gives each segment of an array of about n elements to one goroutine.
func (w *weaver) segments(in *ir.Instr, count, n *ir.Value, body func(segment, from, to *ir.Value)) {
	average := w.workOf(in, w.plus(w.Binary(ir.Quot, w.atLeast(n, 0), w.atLeast(count, 1)), 1))
	w.each(count, average, func(segment *ir.Value) {
		from := w.call(in, ir.Offset, values{segment})[0]
		body(segment, from, w.call(in, ir.Offset, values{w.plus(segment, 1)})[0])
	})
}

func (w *weaver) expand(in *ir.Instr, segments, n *ir.Value) {
	w.segments(in, segments, n, func(segment, from, to *ir.Value) {
		w.chunks(from, to, w.Int(chunkSize(in)), nil, func(lo, hi *ir.Value, _ values) values {
			w.visit(lo, hi, func(k *ir.Value) {
				w.call(in, ir.Sink, values{k}, w.call(in, ir.Source, values{segment, w.sub(k, from)}))
			})
			return nil
		})
	})
}

// stage stores what element gives for each of the operation's n indices.
func (w *weaver) stage(in *ir.Instr, n, items *ir.Value, element func(k *ir.Value) values) {
	w.task(n, w.workOf(in, w.Int(1)), func(lo, hi *ir.Value) {
		w.walk(w.gridOf(in), lo, hi, nil, stateless(func(k *ir.Value) { w.Store(items, k, element(k)) }))
	})
}
