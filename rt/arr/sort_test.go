package arr_test

import (
	"math"
	"testing"

	"github.com/gpugen/gpugen/rt/arr"
)

func TestKeysCompareFieldByField(t *testing.T) {
	type key struct {
		flag  bool
		_     int
		pair  [2]int8
		price float64
	}
	keys := []key{
		{flag: true, price: math.Inf(-1)},
		{price: 0},
		{price: math.Copysign(0, -1)},
		{price: math.NaN()},
		{pair: [2]int8{0, -1}, price: 9},
		{price: -math.NaN()},
		{pair: [2]int8{-1, 5}},
	}
	keyOf := func(i int) key { return keys[i] }
	expectElements(t, arr.SortBy(arr.Iota(len(keys)), keyOf), []int{6, 4, 3, 5, 1, 2, 0})
	expectElements(t, arr.TopK(arr.Iota(len(keys)), 4, keyOf), []int{0, 1, 2, 3})
}

func TestAKeyMustHaveAnOrder(t *testing.T) {
	defer func() {
		if recover() == nil {
			t.Error("a complex key was accepted")
		}
	}()
	arr.SortBy(arr.Iota(2), func(i int) complex64 { return complex(float32(i), 0) })
}
