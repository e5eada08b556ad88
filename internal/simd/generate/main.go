// Command generate writes the assembly of package simd. It is a module of its own, so that users do not depend on avo.
package main

import (
	"fmt"

	"github.com/mmcloughlin/avo/build"
	"github.com/mmcloughlin/avo/ir"
	"github.com/mmcloughlin/avo/operand"
	"github.com/mmcloughlin/avo/reg"
)

func main() {
	build.ConstraintExpr("!purego")
	for _, p := range []precision{single(), double()} {
		p.sum("sum", "xs")
		p.sum("dot", "xs", "ys")
		p.addScaled()
		p.patch("AVX2", 6, build.YMM)
		p.patch("AVX512", 8, build.ZMM)
	}
	applyOperators()
	writePlainOperators("../operators.go")
	build.Generate()
}

// A precision has the instructions for one type of float.
type precision struct {
	size                     int
	negativeZero             operand.Mem
	add, mul, fma, broadcast func(...operand.Op)
}

func single() precision {
	return precision{4, build.ConstData("negativeZero32", operand.U32(1<<31)), build.VADDPS, build.VMULPS, build.VFMADD231PS, build.VBROADCASTSS}
}

func double() precision {
	return precision{8, build.ConstData("negativeZero64", operand.U64(1<<63)), build.VADDPD, build.VMULPD, build.VFMADD231PD, build.VBROADCASTSD}
}

func (p precision) name(stem string) string { return fmt.Sprint(stem, 8*p.size) }

func function(name, signature, doc string) {
	build.TEXT(name, build.NOSPLIT, signature)
	build.Doc(name + " " + doc)
	build.Pragma("noescape")
}

func argument(name string) reg.Register { return build.Load(build.Param(name), build.GP64()) }

func at(base reg.Register, offset int) operand.Mem { return operand.Mem{Base: base, Disp: offset} }

// repeat runs body at least once, and takes step from count until nothing is left.
func repeat(count reg.Register, step int, body func()) {
	build.Instruction(&ir.Instruction{Opcode: "PCALIGN", Operands: []operand.Op{operand.U8(32)}})
	build.Label("loop")
	body()
	build.SUBQ(operand.U8(step), count)
	build.JG(operand.LabelRef("loop"))
}

func advance(bytes int, pointers ...reg.Register) {
	for _, pointer := range pointers {
		build.ADDQ(operand.U32(bytes), pointer)
	}
}

func leave() {
	build.VZEROUPPER()
	build.RET()
}
