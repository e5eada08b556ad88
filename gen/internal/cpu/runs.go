package cpu

import "github.com/gpugen/gpugen/gen/internal/ir"

// rounds reports whether the grouping of an operation can change its results.
func rounds(in *ir.Instr) bool { return ir.Rounds(in.Block(ir.Combine)) }

// takesPairs reports whether a fold or scan combines each two elements before it adds them to the
// total. Each element then waits for half as many before it, which pays if the operation is short.
func (w *weaver) takesPairs(in *ir.Instr) bool {
	return rounds(in) && isShort(in) && w.gridOf(in).width == nil
}

// runLength is how many elements a fold or scan that rounds combines in sequence.
func (w *weaver) runLength(in *ir.Instr) int {
	if w.takesPairs(in) {
		// These are half as many additions as elements, and a short operation would feel the end of each run.
		return 3 * ir.RunLength
	}
	return min(chunkSize(in), ir.RunLength)
}

// runs is chunks for an operation that rounds. It gives the body each run with its number.
func (w *weaver) runs(in *ir.Instr, from, to *ir.Value, state values, body func(run, lo, hi *ir.Value, state values) values) values {
	length := w.runLength(in)
	return w.leap(from, to, state, func(lo *ir.Value, state values) (*ir.Value, values) {
		done := w.sub(lo, from)
		w.AssumeOrder(w.Int(0), done, 0)
		run := w.Binary(ir.Quot, done, w.Int(length))
		startsChunk := w.equal(w.Binary(ir.Mod, run, w.Int((chunkSize(in)+length-1)/length)), w.Int(0))
		w.when(w.both(startsChunk, w.less(from, lo)), func() { w.Effect(ir.Poll, ir.Attrs{}) })
		hi := w.upTo(lo, w.Int(length), to)
		return hi, body(run, lo, hi, state)
	})
}

// cascade returns an empty cascade for the totals of an operation.
func (w *weaver) cascade(in *ir.Instr) ir.Entrance {
	combine := in.Block(ir.Combine)
	return w.NewCascade(combine, true, func(left, right values) values { return w.Inline(combine, append(left, right...)...) })
}
