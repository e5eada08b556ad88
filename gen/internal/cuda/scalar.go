package cuda

import (
	"fmt"
	"math"
	"slices"

	"github.com/gpugen/gpugen/gen/internal/ir"
)

var operators = map[ir.Op]string{
	ir.Add: "+", ir.Sub: "-", ir.Mul: "*", ir.Div: "/", ir.Rem: "%", ir.Quot: "/", ir.Mod: "%",
	ir.And: "&", ir.Or: "|", ir.Xor: "^", ir.Eq: "==", ir.Lt: "<", ir.Le: "<=",
}

func (f *function) scalar(in *ir.Instr) {
	switch in.Op {
	case ir.Select:
		condition, values := f.value(in.Args[0]), slices.Clone(f.parts(in.Args[1]))
		for i, otherwise := range f.parts(in.Args[2]) {
			values[i] = fmt.Sprintf("%s ? %s : %s", condition, values[i], otherwise)
		}
		f.define(in, in.Results[0], values...)
	case ir.Pick:
		f.pick(in)
	case ir.Call:
		f.call(in)
	default:
		expression := f.expression(in)
		if kind := in.Results[0].Kind; kind.Size() == 2 && mayNegate(in) {
			expression = f.helper(fmt.Sprintf("wrap16<%v>", kind), expression)
		} else if kind == ir.I8 && in.Op == ir.Convert {
			expression = f.helper("wrap8", expression)
		}
		f.define(in, in.Results[0], expression)
	}
}

// mayNegate reports whether the compiler could rewrite in, with what comes before it, as a negation.
func mayNegate(in *ir.Instr) bool {
	return in.Op == ir.Add || in.Op == ir.Sub || in.Op == ir.Mul || in.Op == ir.Neg || in.Op == ir.Not || in.Op == ir.Xor ||
		in.Op == ir.Convert && in.Args[0].Kind.Size() > 2
}

func (f *function) expression(in *ir.Instr) string {
	kind, result := in.Args[0].Kind, in.Results[0].Kind
	if in.Op == ir.Quot || in.Op == ir.Mod {
		return f.indexDivision(in)
	}
	x, y := f.value(in.Args[0]), f.value(in.Args[len(in.Args)-1])
	switch {
	case in.Op == ir.Complex:
		return fmt.Sprintf("{%s, %s}", x, y)
	case kind.IsComplex():
		return f.complexExpression(in, x, y)
	case in.Op == ir.Convert && kind.IsFloat() && result.IsInteger() && result.Size() < 4:
		// The result must lie in its type's range even where Go leaves its value open.
		return fmt.Sprintf("%v(i32(%s))", result, x)
	case in.Op == ir.Convert:
		return fmt.Sprintf("%v(%s)", result, x)
	case kind.IsFloat():
		return f.floatExpression(in, x, y)
	case kind == ir.Bool && in.Op == ir.Not:
		return "!" + x
	case kind == ir.Bool || result == ir.Bool:
		return fmt.Sprintf("%s %s %s", x, operators[in.Op], y)
	}
	return f.integerExpression(in, x, y)
}

func (f *function) helper(name string, args ...string) string {
	f.need("golang.cuh")
	return name + "(" + list(args) + ")"
}

func (f *function) integerExpression(in *ir.Instr, x, y string) string {
	kind := in.Args[0].Kind
	word := ir.U32
	if kind.Size() == 8 {
		word = ir.U64
	}
	switch in.Op {
	case ir.Add, ir.Sub, ir.Mul:
		if kind != word {
			return fmt.Sprintf("%v(%s) %s %[1]v(%[4]s)", word, x, operators[in.Op], y)
		}
	case ir.Neg:
		return fmt.Sprintf("0 - %v(%s)", word, x)
	case ir.Not:
		return "~" + x
	case ir.Shl:
		return f.helper("shift_left", x, y)
	case ir.Shr:
		return f.helper("shift_right", x, y)
	case ir.Min:
		return fmt.Sprintf("lesser(%s, %s)", x, y)
	case ir.Max:
		return fmt.Sprintf("greater(%s, %s)", x, y)
	case ir.Div, ir.Rem:
		if divisor := in.Args[1]; kind.IsSigned() && divisor.Range.Low <= -1 && -1 <= divisor.Range.High {
			return f.helper(map[ir.Op]string{ir.Div: "signed_quotient", ir.Rem: "signed_remainder"}[in.Op], x, y)
		}
	}
	return fmt.Sprintf("%s %s %s", x, operators[in.Op], y)
}

// indexDivision divides a number that is not negative by one that is positive.
func (f *function) indexDivision(in *ir.Instr) string {
	dividend, divisor := in.Args[0], in.Args[1]
	if f.fromHost(divisor) {
		f.divisors.add(divisor)
		return f.helper(divisorName(divisor)+map[ir.Op]string{ir.Quot: ".quotient", ir.Mod: ".remainder"}[in.Op], f.value(dividend))
	}
	word := ir.U64
	if dividend.Range.High <= math.MaxUint32 && divisor.Range.High <= math.MaxUint32 {
		word = ir.U32
	}
	by := fmt.Sprintf("%v(%s)", word, f.value(divisor))
	if f.speculates && !divisor.IsConst() {
		by = fmt.Sprintf("greater<%v>(%s, 1)", word, by)
	}
	return fmt.Sprintf("%v(%s) %s %s", word, f.value(dividend), operators[in.Op], by)
}

func (f *function) floatExpression(in *ir.Instr, x, y string) string {
	switch in.Op {
	case ir.MulExact:
		return f.helper("exact_product", x, y)
	case ir.Round:
		return f.helper("exact_product", x, literal(f.ir.Float(in.Args[0].Kind, 1)))
	case ir.Min:
		return f.helper("float_min", x, y)
	case ir.Max:
		return f.helper("float_max", x, y)
	case ir.Neg:
		return "-" + x
	}
	return fmt.Sprintf("%s %s %s", x, operators[in.Op], y)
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
		f.define(in, in.Results[0], call)
		return
	}
	both := fmt.Sprint("both", in.Results[0].ID)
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
		f.statement(in, "const %v options%d[] = {%s};", result.Kind, result.ID, list(f.values(options)))
		f.define(in, result, fmt.Sprintf("options%d[%s]", result.ID, index))
	default:
		// Comparisons keep the options in registers, which cannot be indexed.
		values := slices.Clone(f.parts(options[len(options)-1]))
		for at := len(options) - 2; at >= 0; at-- {
			for i, option := range f.parts(options[at]) {
				values[i] = fmt.Sprintf("int(%s) == %d ? %s : %s", index, at, option, values[i])
			}
		}
		f.define(in, result, values...)
	}
}
