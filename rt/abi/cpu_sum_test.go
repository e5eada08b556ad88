package abi

import (
	"math"
	"testing"
)

func TestAddRunGivesEveryPrefix(t *testing.T) {
	// With few levels, the top one takes more runs than a digit counts.
	for _, depth := range []int{1, 2, 5} {
		levels := []int64{-7, -7, -7, -7, -7}[:depth]
		for run := range int64(40000) {
			if got, wanted := AddRun(levels, run, run, run%3 == 0), run%3 == 0; wanted && got != run*(run+1)/2 {
				t.Fatalf("with %d levels, the sum up to run %d is %d", depth, run, got)
			}
		}
	}
}

func TestAddRunKeepsSmallTerms(t *testing.T) {
	const runs = 1 << 22
	var total float32
	levels := make([]float32, 5)
	for run := range int64(runs) {
		total = AddRun(levels, run, 0.1, run == runs-1)
	}
	if want := runs * 0.1; math.Abs(float64(total)-want) > 2e-6*want {
		t.Errorf("got %v, want %v", total, want)
	}
}

func TestEndRunKeepsALongSumExact(t *testing.T) {
	const n = 1<<25 + 100
	sum, earlier := float32(0), 0.0
	for j := range int64(n) {
		sum, earlier = EndRun(j, sum+1, earlier)
	}
	if sum != 100 || earlier != n-100 {
		t.Errorf("%d ones sum to %v and %v", n, earlier, sum)
	}
}
