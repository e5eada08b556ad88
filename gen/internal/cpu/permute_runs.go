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
	const longestBatch = 1 << 28
	// Each of a batch's few logs may end with part of a group.
	const spare = 16
	batch := w.Binary(ir.Min, c.size, w.plus(w.Binary(ir.Quot, w.Int(longestBatch), c.parts), 1))
	room := w.plus(w.Binary(ir.Quot, batch, w.Int(logGroup-1)), spare)
	entries := w.scratch(w.less(w.Int(ir.RunLength), batch), in.Block(ir.Source).Gives, w.mul(room, c.parts))
	return func(part *ir.Value) swapLog { return swapLog{entries, w.mul(part, room), batch} }
}

// updateInRuns is update for an operator that rounds.
func (w *weaver) updateInRuns(in *ir.Instr, t table, log swapLog, from, to *ir.Value) {
	source := func(k *ir.Value) values { return w.call(in, ir.Source, values{k}) }
	logged := func(k *ir.Value) values { return w.Peek(log.entries, k) }
	w.chunks(from, to, log.batch, nil, func(from, to *ir.Value, _ values) values {
		var end *ir.Value
		if neutral := w.Neutral(in.Block(ir.Combine)); neutral != nil && !hasLoop(in) {
			end = w.applyThenLog(in, t, from, to, neutral, log)
		} else {
			end = w.applyAndLog(in, t, w.gridOf(in), from, to, source, log.entries, log.start)
		}
		w.while(values{log.start, end}, func(span values) *ir.Value { return w.less(span[0], span[1]) }, func(span values) values {
			return values{span[1], w.applyAndLog(in, t, grid{}, span[0], span[1], logged, log.entries, span[1])}
		})
		return nil
	})
}

// applyThenLog is applyAndLog for the source, with no test in the inner loop, which would triple its time.
// After each run of updates, it computes the swappers' slots again, and swaps them with a neutral element.
func (w *weaver) applyThenLog(in *ir.Instr, t table, from, to *ir.Value, neutral values, log swapLog) *ir.Value {
	return w.chunks(from, to, w.Int(chunkSize(in)), values{log.start}, func(chunkFrom, chunkTo *ir.Value, end values) values {
		return w.leap(chunkFrom, chunkTo, end, func(lo *ir.Value, end values) (*ir.Value, values) {
			hi := w.upTo(lo, w.Int(ir.RunLength), chunkTo)
			w.applyRange(in, t, lo, hi)
			// The last run of a batch needs no swaps.
			limit := w.Select(w.less(hi, to), hi, lo)
			return hi, w.leap(w.swapperAfter(w.plus(lo, -1)), limit, end, func(k *ir.Value, end values) (*ir.Value, values) {
				slot := w.call(in, ir.Source, values{k})[0]
				return w.swapperAfter(k), w.choose(w.less(slot, w.Int(0)), func() values { return end }, func() values {
					at := w.add(t.start, slot)
					w.Store(log.entries, end[0], append(values{slot}, w.Peek(t.slots, at)...))
					w.Store(t.slots, at, neutral)
					return values{w.plus(end[0], 1)}
				})
			})
		})
	})[0]
}

// applyAndLog applies a range of updates, and returns the end of the log that it writes from start. A short range needs no log.
func (w *weaver) applyAndLog(in *ir.Instr, t table, g grid, from, to *ir.Value, updateAt func(k *ir.Value) values, log, start *ir.Value) *ir.Value {
	first := w.Select(w.less(w.Int(ir.RunLength), w.sub(to, from)), w.swapperAfter(w.plus(from, -1)), w.Int(-1))
	return w.chunks(from, to, w.Int(chunkSize(in)), values{start, first}, func(lo, hi *ir.Value, state values) values {
		return w.walk(g, lo, hi, state, func(k *ir.Value, state values) values {
			end, update := state[0], updateAt(k)
			slot, x := update[0], update[1:]
			ifHeld := func(use func(at *ir.Value, old values)) {
				w.when(w.Binary(ir.Le, w.Int(0), slot), func() {
					at := w.add(t.start, slot)
					w.ifHeld(t, at, x, func(old values) { use(at, old) })
				})
			}
			return w.choose(w.equal(k, state[1]), func() values {
				w.Store(log, end, append(values{w.Int(-1)}, x...))
				ifHeld(func(at *ir.Value, old values) {
					w.Store(t.slots, at, x)
					w.Store(log, end, append(values{slot}, old...))
				})
				return values{w.plus(end, 1), w.swapperAfter(k)}
			}, func() values {
				ifHeld(func(at *ir.Value, old values) { w.Store(t.slots, at, w.call(in, ir.Combine, old, x)) })
				return state
			})
		})
	})[0]
}

// swapperAfter returns the index that swaps in the group after that of k. Its place there looks random, but depends only on the group.
func (w *weaver) swapperAfter(k *ir.Value) *ir.Value {
	group := w.plus(w.Binary(ir.Or, k, w.Int(logGroup-1)), 1)
	word := func(n int64) *ir.Value { return w.Integer(ir.U64, n) }
	hash := w.mul(w.Convert(ir.U64, w.plus(group, 1)), word(0x1e3779b97f4a7c15))
	hash = w.mul(w.Binary(ir.Xor, hash, w.Binary(ir.Shr, hash, word(32))), word(0x56e8feb86659fd93))
	return w.add(group, w.Convert(ir.I64, w.Binary(ir.Shr, hash, word(64-logGroupBits))))
}
