package cuda

import (
	"fmt"
	"slices"

	"github.com/gpugen/gpugen/gen/internal/ir"
	"github.com/gpugen/gpugen/gen/internal/schedule"
)

func (f *function) scalar(in *ir.Instr) {
	switch result := in.Results[0]; in.Op {
	case ir.Select:
		condition, values := f.term(in.Args[0]).operand(additive), slices.Clone(f.parts(in.Args[1]))
		for i, otherwise := range f.parts(in.Args[2]) {
			values[i] = fmt.Sprintf("%s ? %s : %s", condition, values[i], otherwise)
		}
		if result.Kind == ir.Array {
			f.define(in, result, values...)
		} else {
			f.evaluate(in, result, expression{text: values[0], kind: result.Kind})
		}
	case ir.Pick:
		f.pick(in)
	case ir.Call:
		f.call(in)
	default:
		e := f.expression(in)
		if kind := result.Kind; kind.Size() == 2 && mayNegate(in) {
			e = primaryOf(kind, f.helper(fmt.Sprintf("wrap16<%v>", kind), e.text))
		} else if kind == ir.I8 && in.Op == ir.Convert {
			e = primaryOf(kind, f.helper("wrap8", e.text))
		}
		f.evaluate(in, result, e)
	}
}

// mayNegate reports whether the compiler could rewrite in, with what comes before it, as a negation.
func mayNegate(in *ir.Instr) bool {
	return in.Op == ir.Add || in.Op == ir.Sub || in.Op == ir.Mul || in.Op == ir.Neg || in.Op == ir.Not || in.Op == ir.Xor ||
		in.Op == ir.Convert && in.Args[0].Kind.Size() > 2
}

func (f *function) expression(in *ir.Instr) expression {
	x, kind, result := in.Args[0], in.Args[0].Kind, in.Results[0].Kind
	switch {
	case in.Op == ir.Quot || in.Op == ir.Mod:
		return f.indexDivision(in)
	case in.Op == ir.Complex:
		return primaryOf(result, "{"+list(f.values(in.Args))+"}")
	case kind.IsComplex():
		return primaryOf(result, f.complexExpression(in, f.value(x), f.value(in.Args[len(in.Args)-1])))
	case in.Op == ir.Convert && kind.IsFloat() && result.IsInteger() && result.Size() < 4:
		// The result must lie in its type's range even where Go leaves its value open.
		return f.termAs(ir.I32, x).as(result)
	case in.Op == ir.Convert:
		return f.termAs(result, x)
	case in.Op == ir.Eq || in.Op == ir.Lt || in.Op == ir.Le:
		return f.infix(ir.Bool, in, kind)
	case kind.IsFloat():
		return f.floatExpression(in)
	case kind == ir.Bool && in.Op == ir.Not:
		return not(f.term(x))
	}
	return f.integerExpression(in)
}

func (f *function) helper(name string, args ...string) string {
	f.need("golang.cuh")
	return name + "(" + list(args) + ")"
}

// applied passes the arguments of in to a helper.
func (f *function) applied(name string, in *ir.Instr) expression {
	return primaryOf(in.Results[0].Kind, f.helper(name, f.values(in.Args)...))
}

func (f *function) integerExpression(in *ir.Instr) expression {
	x, kind := in.Args[0], in.Args[0].Kind
	word, promoted := ir.U32, kind
	if kind.Size() == 8 {
		word = ir.U64
	} else if kind.Size() < 4 {
		promoted = ir.I32
	}
	switch in.Op {
	case ir.Add, ir.Sub, ir.Mul:
		return f.infix(word, in, word)
	case ir.Neg:
		return unary(word, "-", f.termAs(word, x))
	case ir.Not:
		return unary(promoted, "~", f.termAs(kind, x))
	case ir.Shl:
		return f.applied("shift_left", in)
	case ir.Shr:
		return f.applied("shift_right", in)
	case ir.Min:
		return primaryOf(kind, "lesser("+list(f.values(in.Args))+")")
	case ir.Max:
		return primaryOf(kind, "greater("+list(f.values(in.Args))+")")
	case ir.Div, ir.Rem:
		if kind == ir.I64 && f.fromHost(in.Args[1]) && !f.constructs {
			return f.byReciprocal(in)
		}
		if divisor := in.Args[1]; kind.IsSigned() && divisor.Range.Low <= -1 && -1 <= divisor.Range.High {
			return f.applied(map[ir.Op]string{ir.Div: "signed_quotient", ir.Rem: "signed_remainder"}[in.Op], in)
		}
	}
	return f.infix(promoted, in, kind)
}

func (f *function) floatExpression(in *ir.Instr) expression {
	x, kind := in.Args[0], in.Args[0].Kind
	switch in.Op {
	case ir.MulExact:
		return f.applied("exact_product", in)
	case ir.Round:
		return primaryOf(kind, f.helper("exact_product", f.term(x).text, literal(f.ir.Float(kind, 1))))
	case ir.Min:
		return f.applied("float_min", in)
	case ir.Max:
		return f.applied("float_max", in)
	case ir.Neg:
		return unary(kind, "-", f.term(x))
	}
	if schedule.OftenDividesZero(in) {
		return f.applied("quotient_of_zeros", in)
	}
	return f.infix(kind, in, kind)
}

func (f *function) complexExpression(in *ir.Instr, x, y string) string {
	switch in.Op {
	case ir.Real:
		return x + ".re"
	case ir.Imag:
		return x + ".im"
	}
	f.need("complex.cuh")
	switch in.Op {
	case ir.Convert:
		return fmt.Sprintf("complex_as<%v>(%s)", in.Results[0].Kind, x)
	case ir.Neg:
		return "complex_neg(" + x + ")"
	}
	return fmt.Sprintf("complex_%v(%s, %s)", in.Op, x, y)
}

func (f *function) call(in *ir.Instr) {
	f.need("intrinsics.cuh")
	call := fmt.Sprintf("intrinsic::%s(%s)", in.Intrinsic().Device, list(f.values(in.Args)))
	if len(in.Results) == 1 {
		f.evaluate(in, in.Results[0], primaryOf(in.Results[0].Kind, fmt.Sprintf("%v(%s)", in.Results[0].Kind, call)))
		return
	}
	both := fmt.Sprint("both", f.number(in.Results[0]))
	f.statement(in, "const auto %s = %s;", both, call)
	f.define(in, in.Results[0], both+".first")
	f.define(in, in.Results[1], both+".second")
}

func (f *function) pick(in *ir.Instr) {
	const mostCompared, mostComparedConstants = 16, 4
	result, index, options := in.Results[0], f.value(in.Args[0]), in.Args[1:]
	constant := !slices.ContainsFunc(options, func(v *ir.Value) bool { return !v.IsConst() })
	switch {
	case constant && len(options) > mostComparedConstants && (result.Kind.IsInteger() || result.Kind.IsFloat() || result.Kind == ir.Bool):
		f.define(in, result, fmt.Sprintf("bit_cast<%v>(%s[%s])", result.Kind, f.table(options), index))
	case len(options) > mostCompared && result.Kind != ir.Array:
		f.statement(in, "const %v options%d[] = {%s};", result.Kind, f.number(result), list(f.values(options)))
		f.define(in, result, fmt.Sprintf("options%d[%s]", f.number(result), index))
	default:
		// Comparisons keep the options in registers, which cannot be indexed.
		f.need("pick.cuh")
		var values []string
		for i, variable := range f.variables(result) {
			args := []string{"int(" + index + ")"}
			for _, option := range options {
				args = append(args, f.parts(option)[i])
			}
			values = append(values, fmt.Sprintf("pick<%s>(%s)", variable.cType, list(args)))
		}
		f.define(in, result, values...)
	}
}
