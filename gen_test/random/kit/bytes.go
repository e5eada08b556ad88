package kit

import (
	"github.com/gpugen/gpugen/rt/arr"
	"github.com/gpugen/gpugen/rt/half"
)

// Assemble puts the low bytes of n elements together, from xs[at] on in steps of step.
func Assemble[T integer](xs arr.Vec[T], at, n, step int, bigEndian bool) (x uint64) {
	for j := range n {
		if b := uint64(uint8(xs.At(at + j*step))); bigEndian {
			x = x<<8 + b
		} else {
			x |= b << (8 * j)
		}
	}
	return x
}

// Weigh hashes up to n elements from xs[at] on. With a stop, it ends at the first whose low bits are zero.
func Weigh[T integer](xs arr.Vec[T], at, n int, stops bool) (h uint64) {
	for j := range n {
		x := xs.At(at + j)
		if stops && x&3 == 0 {
			break
		}
		h = 31*h + uint64(x)
	}
	return h
}

// Stir has more rounds than lowering unrolls, and each indexes a local array.
func Stir(x uint64, rounds, skip int) uint64 {
	w := [4]uint64{x, 1, x >> 3, 7}
	for i := range rounds {
		if i%skip == 1 && x&2 == 0 {
			continue
		}
		if w[i&3] += w[(i+3)&3] * 3; w[i&3]&1023 == 5 {
			break
		}
	}
	return w[0] ^ w[1] + w[2] ^ w[3]
}

// ViaHalves rounds x to both 16-bit floats, and returns one of them or their bits.
func ViaHalves(x float32) float32 {
	f, b := half.ToF16(x), half.ToBF16(x)
	bits := uint32(f.Bits()) + 2*uint32(b.Bits())
	return [3]float32{f.Float32(), b.Float32(), float32(bits)}[bits%3]
}
