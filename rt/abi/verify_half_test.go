package abi

import (
	"reflect"
	"testing"

	"github.com/gpugen/gpugen/rt/half"
)

func TestHalvesMayDifferInTheirLastPlace(t *testing.T) {
	const one = 0x3c00
	for _, test := range []struct {
		got, want any
		agree     bool
	}{
		{half.F16FromBits(one + 1), half.F16FromBits(one), true},
		{half.F16FromBits(one + 2), half.F16FromBits(one), false},
		{half.BF16FromBits(one + 1), half.BF16FromBits(one), true},
		{half.BF16FromBits(one + 2), half.BF16FromBits(one), false},
		{half.F16FromBits(0x7e00), half.F16FromBits(0x7fff), true},
	} {
		leaves := appendLeaves(nil, reflect.TypeOf(test.want), 0, "")
		if _, ok := (&tolerances{single: 1e-4}).agree(&leaves[0], reflect.ValueOf(test.got), reflect.ValueOf(test.want)); ok != test.agree {
			t.Errorf("%v against %v: agree is %t", test.got, test.want, ok)
		}
	}
}
