package halves

import (
	"math"
	"testing"

	"github.com/gpugen/gpugen/rt/arr"
	"github.com/gpugen/gpugen/rt/half"
	"github.com/gpugen/gpugen/suites/check"
)

// Package half tests plain Go against outside libraries. These tests hold each device to plain Go.

func TestEveryHalfWidensExactly(t *testing.T) {
	all := check.Table(1<<16, func(i int) Both { return Both{half.F16FromBits(uint16(i)), half.BF16FromBits(uint16(i))} })
	got, err := Widen(t.Context(), all)
	check.OK(t, err)
	for i, h := range all {
		for format, want := range widenBoth(h) {
			if x := got[i][format]; math.Float32bits(x) != math.Float32bits(want) && (x == x || want == want) {
				t.Fatalf("%#04x widens to %v, want %v", i, got[i], widenBoth(h))
			}
		}
	}
}

func TestEveryHalfAndEveryTieNarrows(t *testing.T) {
	var xs []float32
	around := func(bits uint32) {
		xs = append(xs, math.Float32frombits(bits-1), math.Float32frombits(bits), math.Float32frombits(bits+1))
	}
	for i := range uint32(1 << 16) {
		x, next := half.F16FromBits(uint16(i)).Float32(), half.F16FromBits(uint16(i+1)).Float32()
		around(math.Float32bits(x))
		around(math.Float32bits((x + next) / 2))
		around(i << 16)
		around(i<<16 | 1<<15)
	}
	around(math.Float32bits(65520))
	around(math.Float32bits(-65520))
	got, err := Narrow(t.Context(), xs)
	check.OK(t, err)
	check.Equal(t, got, check.Table(len(xs), func(i int) Both { return narrowBoth(xs[i]) }))
}

func TestHalvesInProductsAndFolds(t *testing.T) {
	for _, shape := range []arr.Ix2{{1, 1}, {3, 33}, {70, 1024}} {
		w := check.Array(shape, func(k int) half.F16 { return half.ToF16(check.Small[float32](k)) })
		x := check.Table(shape[1], func(k int) half.BF16 { return half.ToBF16(check.Small[float32](-k)) })
		got, err := Linear(t.Context(), w, x, half.ToF16(0.5))
		check.OK(t, err)
		check.Equal(t, got, check.Table(shape[0], func(i int) half.BF16 {
			var sum float32
			for j := range x {
				sum += w.Data[i*len(x)+j].Float32() * x[j].Float32()
			}
			return half.ToBF16(sum/2 + 2048)
		}))
	}
	greatest, err := Peak(t.Context(), []half.F16{half.ToF16(-7), half.ToF16(-0.25), half.ToF16(-3)})
	check.OK(t, err)
	check.Equal(t, []half.F16{greatest}, []half.F16{half.ToF16(-0.25)})
}
