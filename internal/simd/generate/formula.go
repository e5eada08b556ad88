package main

import (
	"fmt"
	"math"
	"strings"

	"github.com/mmcloughlin/avo/build"
	"github.com/mmcloughlin/avo/operand"
	"github.com/mmcloughlin/avo/reg"
)

// A formula writes one computation on float32 either as Go or as AVX2, so that both give the same bits. Neither fuses a multiplication.
type formula struct {
	// statements receives the Go. If it is nil, the instructions go to avo.
	statements *strings.Builder
	variables  int
}

// A value is a float, its bits or a condition: an expression in Go, and an operand in assembly.
type value struct {
	code string
	op   operand.Op
}

var constants = map[uint32]operand.Mem{}

func (f *formula) constant(code string, bits uint32) value {
	if f.statements != nil {
		return value{code: code}
	}
	if _, made := constants[bits]; !made {
		constants[bits] = build.GLOBL(fmt.Sprintf("all%08x", bits), build.RODATA|build.NOPTR)
		for offset := 0; offset < vectorBytes; offset += 8 {
			build.DATA(offset, operand.U64(uint64(bits)<<32|uint64(bits)))
		}
	}
	return value{op: constants[bits]}
}

func (f *formula) number(x float32) value {
	return f.constant(fmt.Sprintf("float32(%v)", x), math.Float32bits(x))
}

func (f *formula) word(bits uint32) value { return f.constant(fmt.Sprintf("uint32(%#x)", bits), bits) }

// define makes a value by an expression of the operands, or by emit.
func (f *formula) define(expression string, emit func(result reg.VecVirtual), operands ...value) value {
	if f.statements == nil {
		result := build.YMM()
		emit(result)
		return value{op: result}
	}
	var codes []any
	for _, v := range operands {
		codes = append(codes, v.code)
	}
	f.variables++
	name := fmt.Sprint("v", f.variables)
	fmt.Fprintf(f.statements, "%s := %s\n", name, fmt.Sprintf(expression, codes...))
	return value{code: name}
}

func inRegister(v value) operand.Op {
	if operand.IsRegister(v.op) {
		return v.op
	}
	loaded := build.YMM()
	build.VMOVUPS(v.op, loaded)
	return loaded
}

func (f *formula) binary(expression string, instruction func(...operand.Op), x, y value) value {
	return f.define(expression, func(result reg.VecVirtual) { instruction(y.op, inRegister(x), result) }, x, y)
}

func (f *formula) add(x, y value) value      { return f.binary("%s + %s", build.VADDPS, x, y) }
func (f *formula) sub(x, y value) value      { return f.binary("%s - %s", build.VSUBPS, x, y) }
func (f *formula) mul(x, y value) value      { return f.binary("float32(%s * %s)", build.VMULPS, x, y) }
func (f *formula) div(x, y value) value      { return f.binary("%s / %s", build.VDIVPS, x, y) }
func (f *formula) addWords(x, y value) value { return f.binary("%s + %s", build.VPADDD, x, y) }
func (f *formula) subWords(x, y value) value { return f.binary("%s - %s", build.VPSUBD, x, y) }
func (f *formula) and(x, y value) value      { return f.binary("%s & %s", build.VANDPS, x, y) }
func (f *formula) or(x, y value) value       { return f.binary("%s | %s", build.VORPS, x, y) }
func (f *formula) xor(x, y value) value      { return f.binary("%s ^ %s", build.VXORPS, x, y) }

// lesser and greater give y if either is NaN.
func (f *formula) lesser(x, y value) value {
	return f.binary("pick(%[1]s < %[2]s, %[1]s, %[2]s)", build.VMINPS, x, y)
}

func (f *formula) greater(x, y value) value {
	return f.binary("pick(%[1]s > %[2]s, %[1]s, %[2]s)", build.VMAXPS, x, y)
}

func (f *formula) compare(expression string, predicate uint8, x, y value) value {
	return f.define(expression, func(result reg.VecVirtual) { build.VCMPPS(operand.U8(predicate), y.op, inRegister(x), result) }, x, y)
}

func (f *formula) equal(x, y value) value { return f.compare("%s == %s", 0, x, y) }
func (f *formula) less(x, y value) value  { return f.compare("%s < %s", 1, x, y) }

func (f *formula) pick(condition, x, y value) value {
	return f.define("pick(%s, %s, %s)", func(result reg.VecVirtual) { build.VBLENDVPS(condition.op, x.op, inRegister(y), result) }, condition, x, y)
}

// shiftRight keeps the sign.
func (f *formula) shiftRight(x value, count uint8) value {
	return f.define(fmt.Sprintf("uint32(int32(%%s) >> %d)", count), func(result reg.VecVirtual) { build.VPSRAD(operand.U8(count), x.op, result) }, x)
}

func (f *formula) shiftLeft(x value, count uint8) value {
	return f.define(fmt.Sprintf("%%s << %d", count), func(result reg.VecVirtual) { build.VPSLLD(operand.U8(count), x.op, result) }, x)
}

// convert returns a signed word as a float.
func (f *formula) convert(x value) value {
	return f.define("float32(int32(%s))", func(result reg.VecVirtual) { build.VCVTDQ2PS(x.op, result) }, x)
}

func (f *formula) sqrt(x value) value {
	return f.define("float32(math.Sqrt(float64(%s)))", func(result reg.VecVirtual) { build.VSQRTPS(x.op, result) }, x)
}

func bitsOf(x value) value  { return value{"math.Float32bits(" + x.code + ")", x.op} }
func floatOf(x value) value { return value{"math.Float32frombits(" + x.code + ")", x.op} }

// polynomial takes the constant term first.
func (f *formula) polynomial(x value, coefficients ...float32) value {
	sum := f.number(coefficients[len(coefficients)-1])
	for i := len(coefficients) - 2; i >= 0; i-- {
		sum = f.add(f.mul(x, sum), f.number(coefficients[i]))
	}
	return sum
}
