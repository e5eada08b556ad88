package narrow

import (
	"slices"
	"strconv"

	"github.com/gpugen/gpugen/gen/internal/ir"
)

const wordBytes = 4

// words are U32 values that hold neighbouring bytes of memory, the first in the low bits.
type words []*ir.Value

// fitsWords reports whether scalars of a kind can be cut out of words.
func fitsWords(kind ir.Kind) bool { return kind.IsInteger() || kind.IsFloat() }

// scalar returns the integer or the float that starts after place bytes.
func (w words) scalar(b *ir.Builder, place int, kind ir.Kind) *ir.Value {
	bits := w.integer(b, place, kind.Size())
	if kind.IsFloat() {
		return floatFromBits(b, bits)
	}
	return b.Convert(kind, bits)
}

// integer returns size bytes from place on, as a little-endian unsigned integer.
func (w words) integer(b *ir.Builder, place, size int) *ir.Value {
	shift := func(op ir.Op, x *ir.Value, bytes int) *ir.Value {
		return b.Binary(op, x, b.Integer(ir.U64, int64(8*bytes)))
	}
	if size > wordBytes {
		low, high := w.integer(b, place, wordBytes), w.integer(b, place+wordBytes, wordBytes)
		return b.Binary(ir.Or, b.Convert(ir.U64, low), shift(ir.Shl, b.Convert(ir.U64, high), wordBytes))
	}
	word, skew := place/wordBytes, place%wordBytes
	bits := shift(ir.Shr, w[word], skew)
	if skew+size > wordBytes {
		bits = b.Binary(ir.Or, bits, shift(ir.Shl, w[word+1], wordBytes-skew))
	}
	return b.Convert(unsigned(size), bits)
}

func unsigned(size int) ir.Kind {
	return map[int]ir.Kind{1: ir.U8, 2: ir.U16, 4: ir.U32, 8: ir.U64}[size]
}

func floatFromBits(b *ir.Builder, bits *ir.Value) *ir.Value {
	if bits.Kind == ir.U32 {
		return b.Call("math.Float32frombits", []ir.Kind{ir.F32}, bits)[0]
	}
	return b.Call("math.Float64frombits", []ir.Kind{ir.F64}, bits)[0]
}

// shiftIn returns the words without their first scalar, and with x after their last.
func (w words) shiftIn(b *ir.Builder, x *ir.Value) (shifted words) {
	size := x.Kind.Size()
	if x.Kind.IsFloat() {
		x = b.Call("math.Float"+strconv.Itoa(x.Kind.Bits())+"bits", []ir.Kind{unsigned(size)}, x)[0]
	}
	longer := append(slices.Clip(w), b.Convert(ir.U32, x))
	if size > wordBytes {
		longer = append(longer, b.Convert(ir.U32, b.Binary(ir.Shr, x, b.Integer(ir.U64, 8*wordBytes))))
	}
	for i := range w {
		shifted = append(shifted, longer.integer(b, i*wordBytes+size, wordBytes))
	}
	return shifted
}
