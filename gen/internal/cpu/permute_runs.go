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
func (l *lowerer) swapLogs(in *ir.Instr, c cut) func(part *ir.Value) swapLog {
	// The updates need not be in memory, so their logs must not grow without end.
	const longestBatch = 1 << 28
	// Each of a batch's few logs may end with part of a group.
	const spare = 16
	batch := l.Binary(ir.Min, c.size, l.plus(l.Binary(ir.Quot, l.Int(longestBatch), c.parts), 1))
	room := l.plus(l.Binary(ir.Quot, batch, l.Int(logGroup-1)), spare)
	entries := l.scratch(l.less(l.Int(ir.RunLength), batch), in.Block(ir.Source).Gives, l.mul(room, c.parts))
	return func(part *ir.Value) swapLog { return swapLog{entries, l.mul(part, room), batch} }
}

// updateInRuns is update for an operator that rounds.
func (l *lowerer) updateInRuns(in *ir.Instr, t table, log swapLog, from, to *ir.Value) {
	source := func(k *ir.Value) values { return l.call(in, ir.Source, values{k}) }
	logged := func(k *ir.Value) values { return l.Peek(log.entries, k) }
	l.chunks(from, to, log.batch, nil, func(from, to *ir.Value, _ values) values {
		var end *ir.Value
		if neutral := l.Neutral(in.Block(ir.Combine)); neutral != nil && !hasLoop(in) {
			end = l.applyThenLog(in, t, from, to, neutral, log)
		} else {
			end = l.applyAndLog(in, t, l.lines(in), from, to, source, log.entries, log.start)
		}
		l.while(values{log.start, end}, func(span values) *ir.Value { return l.less(span[0], span[1]) }, func(span values) values {
			return values{span[1], l.applyAndLog(in, t, grid{}, span[0], span[1], logged, log.entries, span[1])}
		})
		return nil
	})
}

// applyThenLog is applyAndLog for the source, with no test in the inner loop, which would triple its time.
// After each run of updates, it computes the swappers' slots again, and swaps them with a neutral element.
func (l *lowerer) applyThenLog(in *ir.Instr, t table, from, to *ir.Value, neutral values, log swapLog) *ir.Value {
	return l.chunks(from, to, l.Int(chunkSize(in)), values{log.start}, func(chunkFrom, chunkTo *ir.Value, end values) values {
		return l.stride(chunkFrom, chunkTo, end, func(lo *ir.Value, end values) (*ir.Value, values) {
			hi := l.upTo(lo, l.Int(ir.RunLength), chunkTo)
			l.applyRange(in, t, lo, hi)
			// The last run of a batch needs no swaps.
			limit := l.Select(l.less(hi, to), hi, lo)
			return hi, l.stride(l.swapperAfter(l.plus(lo, -1)), limit, end, func(k *ir.Value, end values) (*ir.Value, values) {
				slot := l.call(in, ir.Source, values{k})[0]
				return l.swapperAfter(k), l.choose(l.less(slot, l.Int(0)), func() values { return end }, func() values {
					at := l.add(t.start, slot)
					l.Store(log.entries, end[0], append(values{slot}, l.Peek(t.slots, at)...))
					l.Store(t.slots, at, neutral)
					return values{l.plus(end[0], 1)}
				})
			})
		})
	})[0]
}

// applyAndLog applies a range of updates, and returns the end of the log that it writes from start. A short range needs no log.
func (l *lowerer) applyAndLog(in *ir.Instr, t table, g grid, from, to *ir.Value, updateAt func(k *ir.Value) values, log, start *ir.Value) *ir.Value {
	first := l.Select(l.less(l.Int(ir.RunLength), l.sub(to, from)), l.swapperAfter(l.plus(from, -1)), l.Int(-1))
	return l.chunks(from, to, l.Int(chunkSize(in)), values{start, first}, func(lo, hi *ir.Value, state values) values {
		return l.walk(g, lo, hi, state, func(k *ir.Value, state values) values {
			end, update := state[0], updateAt(k)
			slot, x := update[0], update[1:]
			ifHeld := func(use func(at *ir.Value, old values)) {
				l.when(l.Binary(ir.Le, l.Int(0), slot), func() {
					at := l.add(t.start, slot)
					l.ifHeld(t, at, x, func(old values) { use(at, old) })
				})
			}
			return l.choose(l.equal(k, state[1]), func() values {
				l.Store(log, end, append(values{l.Int(-1)}, x...))
				ifHeld(func(at *ir.Value, old values) {
					l.Store(t.slots, at, x)
					l.Store(log, end, append(values{slot}, old...))
				})
				return values{l.plus(end, 1), l.swapperAfter(k)}
			}, func() values {
				ifHeld(func(at *ir.Value, old values) { l.Store(t.slots, at, l.call(in, ir.Combine, old, x)) })
				return state
			})
		})
	})[0]
}

// swapperAfter returns the index that swaps in the group after that of k. Its place there looks random, but depends only on the group.
func (l *lowerer) swapperAfter(k *ir.Value) *ir.Value {
	group := l.plus(l.Binary(ir.Or, k, l.Int(logGroup-1)), 1)
	word := func(n int64) *ir.Value { return l.Integer(ir.U64, n) }
	hash := l.mul(l.Convert(ir.U64, l.plus(group, 1)), word(0x1e3779b97f4a7c15))
	hash = l.mul(l.Binary(ir.Xor, hash, l.Binary(ir.Shr, hash, word(32))), word(0x56e8feb86659fd93))
	return l.add(group, l.Convert(ir.I64, l.Binary(ir.Shr, hash, word(64-logGroupBits))))
}
