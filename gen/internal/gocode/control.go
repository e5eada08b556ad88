package gocode

import (
	"strconv"

	"github.com/dave/jennifer/jen"

	"github.com/gpugen/gpugen/gen/internal/ir"
	"github.com/gpugen/gpugen/gen/internal/trips"
)

// A label is the name of a Scope or a Loop. It appears only if a jump needs it.
type label struct {
	name   string
	needed bool
}

// ways are the targets that control reaches without a label: by falling off the end of a block, and by break.
type ways struct{ fall, leave *ir.Instr }

func (f *function) block(instrs []*ir.Instr, w ways) {
	// A long chain of branches would nest as deep as it is long.
	const longestElse = 24
	for i, in := range instrs {
		switch rest := instrs[i+1:]; {
		case in.Op == ir.If && w.fall != nil && w.fall.Op == ir.Scope && in.Blocks[0].Last().Target == w.fall && len(rest) <= longestElse:
			f.branch(in, rest, w)
			return
		case in.Op == ir.If:
			f.branch(in, nil, ways{leave: w.leave})
		case in.Op == ir.Scope:
			f.scope(in, w)
		case in.Op == ir.Loop && f.inTask && !f.polls(in) && needsOwnRegisters(in, w.fall):
			f.emit(abi("Apart").Call(jen.Func().Params().Block(f.nested(func() { f.loop(in, w) })...)))
		case in.Op == ir.Loop:
			f.loop(in, w)
		case in.Target != nil:
			f.jump(in, w)
		default:
			f.straight(in)
		}
	}
}

func (f *function) straight(in *ir.Instr) {
	switch in.Op {
	case ir.Yield:
	case ir.Seal, ir.Reopen, ir.OnHost:
		f.alias(in.Results[0], in.Args[0])
	case ir.Exclusive:
		f.exclusive(in)
	case ir.Dim:
		f.define(in.Results[0], jen.Int64().Call(f.call("Dim", jen.Lit(in.Index), jen.Lit(in.Axis))))
	case ir.Size:
		f.define(in.Results[0], jen.Int64().Call(f.call("Size", jen.Lit(in.Index))))
	default:
		if in.Op.IsScalar() {
			f.scalar(in)
		} else {
			f.instruction(in)
		}
	}
}

func (f *function) branch(in *ir.Instr, otherwise []*ir.Instr, w ways) {
	statement := jen.If(f.value(in.Args[0])).Block(f.nested(func() { f.block(in.Blocks[0].Instrs, w) })...)
	if rest := f.nested(func() { f.block(otherwise, w) }); rest != nil {
		statement.Else().Block(rest...)
	}
	f.emit(statement)
}

// alias makes v another name for what is known already.
func (f *function) alias(v, same *ir.Value) {
	if known := f.values[same]; known.variable != "" {
		f.values[v] = known
	} else {
		f.define(v, f.typed(same))
	}
}

func (f *function) labelled(in *ir.Instr) *label {
	f.labels[in] = &label{name: in.Op.String() + strconv.Itoa(len(f.labels))}
	return f.labels[in]
}

func (f *function) scope(in *ir.Instr, w ways) {
	f.declareZero(in.Results)
	end := f.labelled(in)
	if body := f.nested(func() { f.block(in.Blocks[0].Instrs, ways{in, w.leave}) }); end.needed {
		// The braces keep a goto from jumping over a declaration.
		f.emit(jen.Block(body...), jen.Id(end.name).Op(":"))
	} else {
		f.emit(body...)
	}
}

func (f *function) loop(in *ir.Instr, w ways) {
	for i, param := range in.Carried() {
		f.defineChanging(param, f.typed(in.Args[i]))
	}
	top, instrs := f.labelled(in), in.Blocks[0].Instrs
	if f.inTask {
		instrs = f.proveBounds(in)
	}
	body := f.nested(func() {
		if !f.inTask {
			f.returnIfFailed()
		} else if f.polls(in) {
			f.emit(jen.If(f.call("TaskFailed")).Block(jen.Return()))
		}
		inner := ways{fall: in}
		if w.fall != nil && w.fall.Op == ir.Scope {
			inner.leave = w.fall
		}
		f.block(instrs, inner)
	})
	if top.needed {
		f.emit(jen.Id(top.name).Op(":"))
	}
	f.emit(jen.For().Block(body...))
}

// polls reports whether each iteration of a loop in a task looks for the end of the call. One that
// only walks an array is left at full speed, since it cannot take long and the loops around it poll.
func (f *function) polls(loop *ir.Instr) bool {
	return f.inUnevenTask && trips.IsLong(loop) && (trips.Iteration(loop).Long || !trips.WalksArray(loop))
}

func (f *function) returnIfFailed() { f.emit(jen.If(f.call("Failed")).Block(jen.Return())) }

func (f *function) jump(in *ir.Instr, w ways) {
	var variables, values []jen.Code
	for i, carried := range in.Target.Carried() {
		if to := f.values[carried]; to.variable != f.values[in.Args[i]].variable {
			variables, values = append(variables, to.code), append(values, f.value(in.Args[i]))
		}
	}
	if variables != nil {
		f.emit(jen.List(variables...).Op("=").List(values...))
	}
	switch to := f.labels[in.Target]; {
	case in.Target == w.fall:
	case in.Target == w.leave:
		f.emit(jen.Break())
	case in.Op == ir.Continue:
		to.needed = true
		f.emit(jen.Continue().Id(to.name))
	default:
		to.needed = true
		f.emit(jen.Goto().Id(to.name))
	}
}
