package gocode

import (
	"slices"

	"github.com/dave/jennifer/jen"

	"github.com/gpugen/gpugen/gen/internal/ir"
)

// A run is a load or a store that takes the next element of an array at each turn of a loop.
type run struct {
	*ir.Instr
	// The index is the loop's counter, plus these values from outside the loop, minus those.
	plus, minus []*ir.Value
}

// proveBounds lets Go's compiler drop the bounds checks of a counted loop. It cuts each run to the
// number of turns, and ends the loop by the comparison that the checks would make.
// It returns what is left to emit of the loop's body.
func (f *function) proveBounds(loop *ir.Instr) []*ir.Instr {
	const fewTurns = 4
	instrs := loop.Blocks[0].Instrs
	counter, limit, step := counterOf(loop)
	if counter == nil || counter.Kind != ir.I64 || limit.Range.High <= fewTurns || len(f.users[instrs[0].Results[0]]) > 1 || len(f.users[instrs[1].Results[0]]) > 1 {
		return instrs
	}
	runs := runsOf(loop, counter)
	if runs == nil {
		return instrs
	}
	// Without offsets, the cuts can start at 0 and the counter is their index.
	shifted := step > 1 || slices.ContainsFunc(runs, func(r run) bool { return r.Args[1] != counter })
	position, last := f.value(counter), f.operand(limit)
	if shifted {
		first := f.temporary(f.value(counter))
		position, last = position.Op("-").Add(first), last.Op("-").Add(first)
	} else {
		last = f.variable(limit)
	}
	turn, end := jen.Uint64().Call(position), f.temporary(jen.Uint64().Call(jen.Lit(0)))
	turns := jen.Uint64().Call(last)
	if step == 2 {
		// The last index that the loop visits is even, and the array may end there.
		turns = jen.Parens(turns.Op("-").Lit(1)).Op("|").Lit(1)
	}
	starts := []jen.Code{end.Clone().Op("=").Add(turns)}
	var ends []jen.Code
	for _, r := range runs {
		cut := f.temporary(f.value(r.Args[0]))
		if shifted {
			starts = append(starts, cut.Clone().Op("=").Add(cut).Index(f.firstIndex(r, counter).Op(":")))
		}
		ends, f.cuts[r.Instr] = append(ends, cut.Clone().Op("=").Add(cut).Index(jen.Op(":").Add(end))), cut.Clone().Index(turn)
		if !slices.Contains(r.Args[2:], r.Args[1]) {
			f.dropUse(loop, r.Instr, r.Args[1])
		}
	}
	f.emit(jen.If(f.value(counter).Op("<").Add(f.operand(limit))).Block(starts...))
	f.emit(ends...)
	f.values[instrs[1].Results[0]] = expression{code: turn.Clone().Op(">=").Add(end), loose: true}
	return instrs[2:]
}

func (f *function) firstIndex(r run, counter *ir.Value) *jen.Statement {
	index := f.value(counter)
	for _, v := range r.plus {
		index.Op("+").Add(f.operand(v))
	}
	for _, v := range r.minus {
		index.Op("-").Add(f.operand(v))
	}
	return index
}

// dropUse notes that user no longer needs v, and so on for whatever the loop computes only for v.
func (f *function) dropUse(loop, user *ir.Instr, v *ir.Value) {
	if v.Def == nil || !loop.Contains(v.Home()) {
		return
	}
	if f.users[v] = slices.DeleteFunc(f.users[v], func(in *ir.Instr) bool { return in == user }); len(f.users[v]) == 0 {
		delete(f.users, v)
		for _, arg := range v.Def.Args {
			f.dropUse(loop, v.Def, arg)
		}
	}
}

// needsOwnRegisters reports whether a loop is better off as a function, and can be one, since it only
// ever leaves for scope. Within another loop, Go's compiler reloads the outer one's values at each
// turn. That shows in a loop that has many runs, or that stores a whole chunk and does little else.
func needsOwnRegisters(loop, scope *ir.Instr) bool {
	const manyRuns, little = 4, 24
	body := loop.Blocks[0]
	counter, _, _ := counterOf(loop)
	if counter == nil || body.Instrs[2].Blocks[0].Last().Target != scope || outerLoop(loop) == nil || has(body, ir.Fault, ir.Poll, ir.Loop) {
		return false
	}
	return len(runsOf(loop, counter)) >= manyRuns || has(body, ir.Store) && ir.Cost(body.All()) <= little && has(outerLoop(loop).Blocks[0], ir.Poll)
}

func has(block *ir.Block, ops ...ir.Op) bool {
	return ir.Any(block.All(), func(in *ir.Instr) bool { return slices.Contains(ops, in.Op) })
}

// outerLoop returns the innermost loop of the same function that encloses in, or nil.
func outerLoop(in *ir.Instr) *ir.Instr {
	for outer := in.Parent.Parent; outer != nil && !outer.Op.IsParallel(); outer = outer.Parent.Parent {
		if outer.Op == ir.Loop {
			return outer
		}
	}
	return nil
}

// counterOf recognises a loop that counts up by one or two, and that only a fault leaves before its limit.
func counterOf(loop *ir.Instr) (counter, limit *ir.Value, step int) {
	body := loop.Blocks[0]
	if len(body.Instrs) < 4 {
		return nil, nil, 0
	}
	test, not, leave, next := body.Instrs[0], body.Instrs[1], body.Instrs[2], body.Last()
	if test.Op != ir.Lt || not.Op != ir.Not || leave.Op != ir.If || not.Args[0].Def != test || leave.Args[0].Def != not ||
		leave.Blocks[0].Last().Op != ir.Exit || next.Target != loop || slices.ContainsFunc(body.Instrs[3:len(body.Instrs)-1], (*ir.Instr).Escapes) {
		return nil, nil, 0
	}
	counter, limit = test.Args[0], test.Args[1]
	at := slices.Index(body.Params, counter)
	if at < 0 || loop.Contains(limit.Home()) || !next.Args[at].Is(ir.Add) {
		return nil, nil, 0
	}
	sum := next.Args[at].Def.Args
	if sum[0] != counter || !sum[1].IsInt(1) && !sum[1].IsInt(2) {
		return nil, nil, 0
	}
	return counter, limit, int(sum[1].Int())
}

// runsOf returns the runs that every turn of a counted loop makes before any check.
func runsOf(loop *ir.Instr, counter *ir.Value) (runs []run) {
	const most = 12 // each takes a register
	for _, in := range loop.Blocks[0].Instrs[3:] {
		if len(runs) == most || ir.Any(in.All(), func(part *ir.Instr) bool { return part.Op == ir.Fault || part.Op == ir.Poll }) {
			break
		}
		if in.Op != ir.Load && in.Op != ir.Peek && in.Op != ir.Store {
			continue
		}
		r, array := run{Instr: in}, in.Args[0]
		if !array.IsConst() && len(array.Fields) > 0 && !loop.Contains(array.Home()) && r.follows(loop, counter, in.Args[1]) {
			runs = append(runs, r)
		}
	}
	return runs
}

// follows reports whether index is the counter and an offset, which it records.
func (r *run) follows(loop *ir.Instr, counter, index *ir.Value) bool {
	if !index.Is(ir.Add) && !index.Is(ir.Sub) {
		return index == counter
	}
	x, y := index.Def.Args[0], index.Def.Args[1]
	if index.Is(ir.Add) && loop.Contains(y.Home()) {
		x, y = y, x
	}
	if index.Is(ir.Add) {
		r.plus = append(r.plus, y)
	} else {
		r.minus = append(r.minus, y)
	}
	return !loop.Contains(y.Home()) && r.follows(loop, counter, x)
}
