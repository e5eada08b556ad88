package ir

import (
	"slices"
	"strings"
)

// UnequalShapes starts the text of the fault of two arrays that must have one shape.
const UnequalShapes = "shapes differ: "

// IsShapeCheck reports whether in is a branch that does nothing but raise that fault.
func (in *Instr) IsShapeCheck() bool {
	if in.Op != If {
		return false
	}
	first := in.Blocks[0].Instrs[0]
	return first.Op == Fault && strings.HasPrefix(first.Text, UnequalShapes)
}

// ShapeChecks returns the shape checks in b and below, in order.
func (b *Block) ShapeChecks() []*Instr {
	return slices.DeleteFunc(slices.Collect(b.All()), func(in *Instr) bool { return !in.IsShapeCheck() })
}

// A Failure says when a shape check fails, and with what fault.
type Failure struct {
	Cond   *Value
	Fault  *Instr
	Values []*Value
}

// FailureOf computes with b, from values outside the check's block, whether the check fails if that block runs.
// It reports false if the answer may differ from one run of the block to the next.
func FailureOf(b *Builder, check *Instr) (Failure, bool) {
	block, fault := check.Parent, check.Blocks[0].Last()
	var exits, counters []*Value
	for _, in := range block.Instrs[:slices.Index(block.Instrs, check)] {
		continues := Any(in.All(), func(jump *Instr) bool { return jump.Op == Continue && jump.Target == block.Parent })
		switch {
		case !in.Escapes():
		case in.Op != If || continues:
			return Failure{}, false
		default:
			exits = append(exits, in.Args[0])
		}
	}
	c := NewCopier(b)
	if loop := block.Parent; loop != nil && loop.Op == Loop {
		// If any iteration gets as far as the check, the first does.
		counters = block.Params
		c.Bind(counters, loop.Args)
	}
	outside := func(v *Value) bool { return !block.Contains(v.Home()) }
	tests, testsOK := Slice(exits, func(v *Value) bool { return outside(v) || slices.Contains(counters, v) }, (*Instr).Speculable)
	operands, operandsOK := Slice(slices.Concat(check.Args, fault.Args), outside, (*Instr).Speculable)
	if !testsOK || !operandsOK {
		return Failure{}, false
	}
	defer b.At(b.Pos)()
	c.Instrs(append(tests, operands...))
	cond := c.Value(check.Args[0])
	for _, exit := range exits {
		cond = b.Binary(And, cond, b.Unary(Not, c.Value(exit)))
	}
	return Failure{cond, fault, c.Values(fault.Args)}, true
}

// LiftShapeCheck replaces check by one before the instruction that holds it, which fails exactly when
// check would. It returns the new check, or nil if there can be none.
func (k *Kernel) LiftShapeCheck(check *Instr) (lifted *Instr) {
	holder := check.Parent.Parent
	if holder.Op.IsParallel() && !runsOnAllElements(check.Parent) {
		return nil
	}
	k.InsertBefore(holder, func(b *Builder) {
		failure, ok := FailureOf(b, check)
		switch {
		case !ok:
			return
		case holder.Op == If:
			failure.Cond = b.Binary(And, failure.Cond, holder.Args[0])
		case holder.Op.IsParallel():
			failure.Cond = b.Binary(And, failure.Cond, b.Binary(Lt, b.Int(0), b.Count(holder)))
		}
		check.Remove()
		b.Pos = check.Pos
		body := b.nested(Body, nil, func() { b.Effect(Fault, failure.Fault.Attrs, failure.Values...) })
		lifted = b.Append(&Instr{Op: If, Args: []*Value{failure.Cond}, Blocks: []*Block{body}})
	})
	return lifted
}

// runsOnAllElements reports whether plain Go runs a function block as soon as its operation has an element.
func runsOnAllElements(function *Block) bool {
	return function.Parent.Op != FoldSegments && slices.Contains([]Role{Source, Body, Test, Interior, Border}, function.Role)
}
