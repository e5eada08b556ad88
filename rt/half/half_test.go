package half_test

import (
	"fmt"
	"math"
	"math/big"
	"reflect"
	"testing"

	"github.com/x448/float16"

	"github.com/gpugen/gpugen/rt/half"
)

func same(x, y float32) bool {
	return math.Float32bits(x) == math.Float32bits(y) || x != x && y != y
}

// eachBoundary visits every float32 whose low bits are a pattern at which rounding changes, or next to one.
// With the 12 low bits, that is every half and every tie of both formats, subnormal or not.
func eachBoundary(visit func(x float32)) {
	for high := range uint32(1 << 20) {
		for _, low := range []uint32{0, 1, 0xfff} {
			visit(math.Float32frombits(high<<12 | low))
		}
	}
}

func TestF16AgreesWithAnotherLibrary(t *testing.T) {
	for bits := range 1 << 16 {
		h, want := half.F16FromBits(uint16(bits)), float16.Frombits(uint16(bits)).Float32()
		if !same(h.Float32(), want) || h.Bits() != uint16(bits) || want == want && half.ToF16(want) != h {
			t.Fatalf("%#04x is %v and comes back as %#04x, want %v", bits, h, half.ToF16(want).Bits(), want)
		}
	}
	eachBoundary(func(x float32) {
		want := float16.Fromfloat32(x).Bits()
		if x != x {
			want = 0x7fff
		}
		if got := half.ToF16(x).Bits(); got != want {
			t.Fatalf("ToF16(%x) = %#04x, want %#04x", x, got, want)
		}
	})
}

// bigBF16 rounds x to a bfloat16 with package math/big.
func bigBF16(x float32) float32 {
	if x != x {
		return x
	}
	magnitude, offset := math.Abs(float64(x)), 0.0
	if magnitude < 0x1p-126 {
		offset = 0x1p-126 // subnormals have the spacing of the least normal numbers
	}
	rounded, _ := new(big.Float).SetPrec(8).SetMode(big.ToNearestEven).SetFloat64(magnitude + offset).Float64()
	if rounded > math.MaxFloat32 {
		rounded = math.Inf(1)
	}
	return float32(math.Copysign(rounded-offset, float64(x)))
}

func TestBF16AgreesWithMathBig(t *testing.T) {
	for bits := range 1 << 16 {
		exponent, fraction := bits>>7&0xff, bits&0x7f
		want := math.Ldexp(float64(min(exponent, 1)<<7|fraction), max(exponent, 1)-127-7)
		if exponent == 0xff {
			want = []float64{math.Inf(1), math.NaN()}[min(fraction, 1)]
		}
		value := float32(math.Copysign(want, float64(int16(bits))))
		h := half.BF16FromBits(uint16(bits))
		if !same(h.Float32(), value) || h.Bits() != uint16(bits) || value == value && half.ToBF16(value) != h {
			t.Fatalf("%#04x is %v and comes back as %#04x, want %v", bits, h, half.ToBF16(value).Bits(), value)
		}
	}
	eachBoundary(func(x float32) {
		if got, want := half.ToBF16(x), bigBF16(x); !same(got.Float32(), want) || x != x && got.Bits() != 0x7fff {
			t.Fatalf("ToBF16(%x) = %#04x, want %x", x, got.Bits(), want)
		}
	})
}

func TestOneFormatDoesNotConvertToTheOther(t *testing.T) {
	if reflect.TypeFor[half.F16]().ConvertibleTo(reflect.TypeFor[half.BF16]()) {
		t.Error("half.BF16(f16) compiles, and would keep the bits")
	}
}

func Example() {
	fmt.Println(half.ToF16(3.14159), half.ToBF16(3.14159), half.ToF16(1e5), half.BF16FromBits(0xbf80))
	// Output: 3.140625 3.140625 +Inf -1
}
