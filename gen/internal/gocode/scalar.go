package gocode

import (
	"slices"

	"github.com/dave/jennifer/jen"

	"github.com/gpugen/gpugen/gen/internal/ir"
)

var (
	operators = map[ir.Op]string{
		ir.Add: "+", ir.Sub: "-", ir.Mul: "*", ir.MulExact: "*", ir.Div: "/", ir.Rem: "%", ir.Quot: "/", ir.Mod: "%",
		ir.And: "&", ir.Or: "|", ir.Xor: "^", ir.Shl: "<<", ir.Shr: ">>", ir.Eq: "==", ir.Lt: "<", ir.Le: "<=",
		ir.Neg: "-", ir.Not: "^",
	}
	boolOperators = map[ir.Op]string{ir.And: "&&", ir.Or: "||", ir.Xor: "!=", ir.Eq: "==", ir.Not: "!"}
)

func (f *function) scalar(in *ir.Instr) {
	if !slices.ContainsFunc(in.Results, func(v *ir.Value) bool { return f.users[v] != nil }) {
		return
	}
	if in.Op == ir.Call {
		f.intrinsic(in)
		return
	}
	x, result := in.Args[0], in.Results[0]
	switch in.Op {
	case ir.Select:
		f.defineChanging(result, f.typed(in.Args[2]))
		f.emit(jen.If(f.value(x)).Block(jen.Add(f.values[result].code).Op("=").Add(f.value(in.Args[1]))))
	case ir.Pick:
		f.pick(in)
	case ir.Convert:
		f.bind(in, f.converted(result.Kind, x), false)
	case ir.Round:
		f.bind(in, scalarType(x.Kind).Call(f.variable(x)), false)
	case ir.Real, ir.Imag:
		f.bind(in, jen.Id(in.Op.String()).Call(f.variable(x)), false)
	case ir.Neg, ir.Not:
		f.bind(in, jen.Op(operatorOf(in)).Add(f.variable(x)), true)
	default:
		f.binary(in)
	}
}

func operatorOf(in *ir.Instr) string {
	if in.Args[0].Kind == ir.Bool {
		return boolOperators[in.Op]
	}
	return operators[in.Op]
}

func (f *function) binary(in *ir.Instr) {
	x, y := in.Args[0], in.Args[1]
	shift, division := in.Op == ir.Shl || in.Op == ir.Shr, in.Op.IsDivision()
	left, right := f.operand, f.operand
	if operators[in.Op] == "" {
		left, right = f.value, f.value
	}
	if x.IsConst() && (y.IsConst() || shift) {
		left = f.variable
	}
	if y.IsConst() && (division && y.IsInt(0) || shift && uint64(y.Int()) >= uint64(x.Kind.Bits())) {
		right = f.variable
	}
	switch {
	case in.Op == ir.Add && y.IsConst() && y.Kind == ir.I64 && y.Int() < 0 && -y.Int() > 0:
		f.bind(in, left(x).Op("-").Id(y.Literal()[1:]), true)
	case in.Op == ir.MulExact:
		f.bind(in, scalarType(x.Kind).Call(left(x).Op("*").Add(right(y))), false)
	case (in.Op == ir.Quot || in.Op == ir.Mod) && !x.IsConst() && y.IsConst() && y.Int() > 0:
		// Unsigned, the division by a constant needs no correction for a sign that it never has.
		f.bind(in, jen.Int64().Call(f.converted(ir.U64, x).Op(operatorOf(in)).Add(right(y))), false)
	case operators[in.Op] != "":
		f.bind(in, left(x).Op(operatorOf(in)).Add(right(y)), true)
	case in.Op != ir.Complex && f.declared[in.Op.String()]:
		f.bind(in, abi(map[ir.Op]string{ir.Min: "Min", ir.Max: "Max"}[in.Op]).Call(left(x), right(y)), false)
	default:
		f.bind(in, jen.Id(in.Op.String()).Call(left(x), right(y)), false)
	}
}

// bind makes code the instruction's result. A value with one use nearby is computed there.
func (f *function) bind(in *ir.Instr, code jen.Code, loose bool) {
	const deepest = 3
	result, depth := in.Results[0], 1
	for _, arg := range in.Args {
		depth = max(depth, f.values[arg].depth+1)
	}
	users := f.users[result]
	// Operands of && and || keep their variables, or go vet would judge conditions that the user never wrote.
	if user := users[0]; len(users) > 1 || user.Parent != in.Parent || depth > deepest || usesTwice(user, result) ||
		result.Kind == ir.Bool && (user.Op == ir.And || user.Op == ir.Or) {
		f.define(result, code)
		return
	}
	// The one user may emit nothing, and Go refuses an operand's variable that is then never read.
	discard := jen.Id("_").Op("=").Add(code)
	f.emit(discard)
	f.values[result] = expression{code: code, loose: loose, depth: depth, discard: discard}
}

func usesTwice(in *ir.Instr, v *ir.Value) bool {
	return slices.Contains(in.Args[slices.Index(in.Args, v)+1:], v)
}

// pick keeps a list of constants in a package variable.
func (f *function) pick(in *ir.Instr) {
	var options []jen.Code
	for _, option := range in.Args[1:] {
		options = append(options, f.value(option))
	}
	table := jen.Index(jen.Op("...")).Add(f.typeOf(in.Results[0])).Values(options...)
	if !slices.ContainsFunc(in.Args[1:], func(v *ir.Value) bool { return !v.IsConst() }) {
		table = f.table(table)
	}
	f.define(in.Results[0], table.Index(f.variable(in.Args[0])))
}

// intrinsic calls a function of math, math/bits or f32. In those every signed integer is an int.
func (f *function) intrinsic(in *ir.Instr) {
	callee := in.Intrinsic()
	var args []jen.Code
	for _, arg := range in.Args {
		switch {
		case arg.Kind == ir.I64:
			args = append(args, f.integer(arg))
		case arg.Kind == ir.U64 && callee.TakesUint:
			args = append(args, jen.Uint().Call(f.variable(arg)))
		default:
			args = append(args, f.value(arg))
		}
	}
	call := jen.Qual(callee.Path, callee.Name).Call(args...)
	asKind := func(result *ir.Value, code jen.Code) jen.Code {
		if result.Kind == ir.I64 || result.Kind == ir.U64 {
			return scalarType(result.Kind).Call(code)
		}
		return code
	}
	if len(in.Results) == 1 {
		f.define(in.Results[0], asKind(in.Results[0], call))
		return
	}
	var results []jen.Code
	for range in.Results {
		results = append(results, jen.Id(f.fresh()))
	}
	f.emit(jen.List(results...).Op(":=").Add(call))
	for i, result := range in.Results {
		f.define(result, asKind(result, results[i]))
	}
}
