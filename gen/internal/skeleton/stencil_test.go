package skeleton

import (
	"testing"

	"github.com/gpugen/gpugen/rt/abi/plan"
)

func stencilOfFloats(taps ...[]int) Spec {
	return Spec{Reads: []int{4}, Writes: []int{4}, Item: 4, Value: 4, Cost: 2 * len(taps), Taps: taps, Rank: len(taps[0])}
}

func squareTaps(radius int) (taps [][]int) {
	for y := -radius; y <= radius; y++ {
		for x := -radius; x <= radius; x++ {
			taps = append(taps, []int{y, x})
		}
	}
	return taps
}

func TestStencilHaloIsNotMirrored(t *testing.T) {
	p, err := Stencil(stencilOfFloats([]int{-3, 1}, []int{-1, 500}))
	if err != nil {
		t.Fatal(err)
	}
	got := p.Planner.(plan.Stencil)
	if got.HaloBelow != [4]int{3, 0} || got.HaloAbove != [4]int{0, 500} {
		t.Errorf("the halo is %v below and %v above", got.HaloBelow, got.HaloAbove)
	}
}

func TestStencilMarchesAlongAHalo(t *testing.T) {
	tests := []struct {
		tap  []int
		want int
	}{
		{[]int{1}, 0},
		{[]int{0, 1}, 0},
		{[]int{1, 1, 1}, 0},
		{[]int{0, 1, 1}, 1},
		{[]int{1, 1, 1, 1}, 1},
		{[]int{1, 0, 1, 1}, 0},
	}
	for _, test := range tests {
		if got := marchAxis(stencilOfFloats(test.tap)); got != test.want {
			t.Errorf("tap %v marches along axis %d, want %d", test.tap, got, test.want)
		}
	}
}

func TestStencilPatchShrinksAsTapsGrow(t *testing.T) {
	for radius, want := range map[int]patch{2: {4, 4}, 3: {1, 4}, 4: {2, 4}, 8: {1, 1}} {
		if got, _ := choosePatches(stencilOfFloats(squareTaps(radius)...), 0, 128); got != want {
			t.Errorf("radius %d has patch %v, want %v", radius, got, want)
		}
	}
}
