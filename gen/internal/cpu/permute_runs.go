package cpu

import "github.com/gpugen/gpugen/gen/internal/ir"

// A permute whose operator rounds must not add a long run of values to one slot, and to count them
// would take a second table. So one update in each group, picked by a hash, swaps with its slot's
// total instead, and leaves that in a log. The log is then applied in the same way, and so on.
// The GPU does the same; templates/slots.cuh has the odds.
const (
	logGroupBits = 5
	logGroup     = 1 << logGroupBits
)

// A swapLog is the part of an array of updates that one goroutine has for its logs, which follow each other.
type swapLog struct {
	entries, start *ir.Value
	// batch is the most updates that it has room for.
	batch *ir.Value
}

// swapLogs returns the log of each part of a cut.
func (w *weaver) swapLogs(in *ir.Instr, c cut) func(part *ir.Value) swapLog {
	// The updates need not be in memory, so their logs must not grow without end.
	const longestBatch, mostLogs = 1 << 28, 8
	batch := w.Binary(ir.Min, c.size, w.plus(w.Binary(ir.Quot, w.Int(longestBatch), c.parts), 1))
	room := w.plus(w.Binary(ir.Quot, batch, w.Int(logGroup-1)), mostLogs)
	entries := w.scratch(w.less(w.Int(ir.RunLength), batch), in.Block(ir.Source).Gives, w.mul(room, c.parts))
	return func(part *ir.Value) swapLog { return swapLog{entries, w.mul(part, room), batch} }
}

// updateInRuns is update for an operator that rounds.
func (w *weaver) updateInRuns(in *ir.Instr, t table, log swapLog, from, to *ir.Value) {
	source := func(k *ir.Value) values { return w.call(in, ir.Source, values{k}) }
	logged := func(k *ir.Value) values { return w.Peek(log.entries, k) }
	w.chunks(from, to, log.batch, nil, func(from, to *ir.Value, _ values) values {
		end := w.applyAndLog(in, t, w.gridOf(in), from, to, source, log.entries, log.start)
		w.while(values{log.start, end}, func(span values) *ir.Value { return w.less(span[0], span[1]) }, func(span values) values {
			return values{span[1], w.applyAndLog(in, t, grid{}, span[0], span[1], logged, log.entries, span[1])}
		})
		return nil
	})
}

// applyAndLog applies a range of updates, and returns the end of the log that it writes from start. A short range needs no log.
func (w *weaver) applyAndLog(in *ir.Instr, t table, g grid, from, to *ir.Value, updateAt func(k *ir.Value) values, log, start *ir.Value) *ir.Value {
	long := w.less(w.Int(ir.RunLength), w.sub(to, from))
	return w.chunks(from, to, w.Int(chunkSize(in)), values{start}, func(from, to *ir.Value, end values) values {
		return w.leap(from, to, end, func(lo *ir.Value, end values) (*ir.Value, values) {
			hi, swapper := w.upTo(lo, w.Int(logGroup), to), w.Select(long, w.add(lo, w.placeInGroup(lo)), w.Int(-1))
			w.when(long, func() { w.Store(log, end[0], append(values{w.Int(-1)}, w.zeros(t.slots.Fields)...)) })
			w.walk(g, lo, hi, nil, stateless(func(k *ir.Value) {
				update := updateAt(k)
				w.when(w.Binary(ir.Le, w.Int(0), update[0]), func() {
					at, x := w.add(t.start, update[0]), update[1:]
					w.ifHeld(t, at, x, func(old values) {
						w.either(w.equal(k, swapper), func() {
							w.Store(t.slots, at, x)
							w.Store(log, end[0], append(values{update[0]}, old...))
						}, func() { w.Store(t.slots, at, w.call(in, ir.Combine, old, x)) })
					})
				})
			}))
			return hi, values{w.Select(long, w.plus(end[0], 1), end[0])}
		})
	})[0]
}

// placeInGroup returns a number below logGroup that looks random but depends only on k.
func (w *weaver) placeInGroup(k *ir.Value) *ir.Value {
	word := func(n int64) *ir.Value { return w.Integer(ir.U64, n) }
	hash := w.mul(w.Convert(ir.U64, w.plus(k, 1)), word(0x1e3779b97f4a7c15))
	hash = w.mul(w.Binary(ir.Xor, hash, w.Binary(ir.Shr, hash, word(32))), word(0x56e8feb86659fd93))
	return w.Convert(ir.I64, w.Binary(ir.Shr, hash, word(64-logGroupBits)))
}
