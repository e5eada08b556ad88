package narrow

import (
	"math"
	"math/bits"

	"github.com/gpugen/gpugen/gen/internal/ir"
)

// A bitField is width bits of a U32, above its lowest shift.
type bitField struct {
	word         *ir.Value
	shift, width int
}

// bitFieldOf recognises an integer that shifts, masks and conversions cut out of a word. It is never negative.
func bitFieldOf(v *ir.Value) (f bitField, ok bool) {
	if v.Kind.IsInteger() && (v.Is(ir.Convert) || (v.Is(ir.And) || v.Is(ir.Shr)) && v.Def.Args[1].IsConst()) {
		f, ok = bitFieldOf(v.Def.Args[0])
	}
	if ok {
		switch operand := v.Def.Args[len(v.Def.Args)-1]; v.Def.Op {
		case ir.Convert:
			ok, f.width = f.width < v.Kind.Bits() || !v.Kind.IsSigned(), min(f.width, v.Kind.Bits())
		case ir.And:
			mask := uint64(operand.Int())
			ok, f.width = mask&(mask+1) == 0, min(f.width, bits.Len64(mask))
		case ir.Shr:
			ok = uint64(operand.Int()) < uint64(f.width)
			f.shift, f.width = f.shift+int(operand.Int()), f.width-int(operand.Int())
		}
	}
	if !ok {
		return bitField{v, 0, ir.U32.Bits()}, v.Kind == ir.U32
	}
	return f, true
}

// convertByBits copies a conversion to float32 of a short bit field, less a constant, and reports whether in is one.
// It leaves the bits where they are, as the fraction of a power of two, which it then subtracts.
// That is one logical operation and one addition, where a GPU would shift, mask, subtract and convert at half the rate.
//
// Zero is a U32 that only the run knows to be 0. An instruction has room for one constant, the mask,
// and the assembler would set a register to the other again at each use.
func convertByBits(c *ir.Copier, in *ir.Instr, zero *ir.Value) bool {
	const fractionBits, half, widest = 23, 16, 8
	if in.Op != ir.Convert || in.Results[0].Kind != ir.F32 {
		return false
	}
	x, bias := c.Value(in.Args[0]), int64(0)
	if x.Is(ir.Sub) && x.Kind.IsSigned() && x.Def.Args[1].IsConst() {
		x, bias = x.Def.Args[0], x.Def.Args[1].Int()
	}
	f, ok := bitFieldOf(x)
	sign := int64(0)
	if !ok && x.Kind == ir.I8 && x.Is(ir.Convert) {
		// Flipping the sign of a byte adds 128.
		f, ok = bitFieldOf(x.Def.Args[0])
		ok, f.width, sign = ok && f.width >= widest, widest, 1<<(widest-1)
	}
	if !ok || f.width > widest || bias < 0 || bias > 1<<widest {
		return false
	}
	if f.shift >= half {
		f.word, f.shift = c.Binary(ir.Shr, f.word, c.Integer(ir.U64, half)), f.shift-half
	}
	power := float32(int(1) << (fractionBits - f.shift))
	fraction := c.Binary(ir.And, f.word, c.Integer(ir.U32, (1<<f.width-1)<<f.shift))
	rest := c.Binary(ir.Sub, c.Integer(ir.U32, int64(math.Float32bits(power))|sign<<f.shift), zero)
	sum := floatFromBits(c.Builder, c.Binary(ir.Xor, fraction, rest))
	c.Bind(in.Results, []*ir.Value{c.Binary(ir.Sub, sum, c.Float(ir.F32, float64(power)+float64(bias+sign)))})
	return true
}
