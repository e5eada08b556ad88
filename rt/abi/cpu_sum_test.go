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

func TestSumRunsVisitsEachTermOnce(t *testing.T) {
	for _, n := range []int64{1, 256, 257, 256*32 + 1, 1 << 20} {
		next := int64(0)
		got := SumRuns(new(Call), n, func(from, count int64) int64 {
			if from != next || count < 1 || count > 256 {
				t.Fatalf("after %d of %d terms comes a run of %d from %d", next, n, count, from)
			}
			next += count
			return count
		})
		if got != n {
			t.Errorf("%d ones sum to %d", n, got)
		}
	}
}
