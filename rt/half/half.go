// Package half has the two 16-bit floats, [F16] and [BF16], for kernels and for the host.
//
// They are for storage, and have no arithmetic: widen with Float32, compute, and narrow the result.
// A GPU converts in hardware, and every device gives the same result. The zero value of each is 0.
// The operator == compares bits, so the two zeros differ and a NaN equals itself.
package half

import (
	"strconv"

	"github.com/gpugen/gpugen/rt/abi/halfbits"
)

// F16 is an IEEE 754 binary16: 11 significant bits, and magnitudes up to 65504.
type F16 struct{ f16 uint16 }

// BF16 is a bfloat16: 8 significant bits, and the range of a float32.
type BF16 struct{ bf16 uint16 } // the fields' names differ so that Go cannot convert one type to the other

// ToF16 rounds x to the nearest F16, and a tie to the even one. From 65520 up, that is infinity.
// Every NaN gives the bits 0x7fff.
func ToF16(x float32) F16 { return F16{halfbits.NarrowF16(x)} }

// ToBF16 rounds x to the nearest BF16, and a tie to the even one. Every NaN gives the bits 0x7fff.
func ToBF16(x float32) BF16 { return BF16{halfbits.NarrowBF16(x)} }

// F16FromBits returns the F16 with this encoding, as a file holds it.
func F16FromBits(bits uint16) F16 { return F16{bits} }

// BF16FromBits returns the BF16 with this encoding, as a file holds it.
func BF16FromBits(bits uint16) BF16 { return BF16{bits} }

// Float32 returns h exactly. The bits of a NaN may differ between devices.
func (h F16) Float32() float32 { return halfbits.WidenF16(h.f16) }

// Float32 returns h exactly.
func (h BF16) Float32() float32 { return halfbits.WidenBF16(h.bf16) }

// Bits returns the encoding of h.
func (h F16) Bits() uint16 { return h.f16 }

// Bits returns the encoding of h.
func (h BF16) Bits() uint16 { return h.bf16 }

// String formats h as its float32.
func (h F16) String() string { return format(h.Float32()) }

// String formats h as its float32.
func (h BF16) String() string { return format(h.Float32()) }

func format(x float32) string { return strconv.FormatFloat(float64(x), 'g', -1, 32) }
