package sums

import (
	"math"
	"runtime"
	"testing"

	"github.com/gpugen/gpugen/suites/check"
)

const tolerance = 1e-5

// terms has a tenth, and values whose sums in order are at their worst after 512, 1024 and 4096 terms:
// while the sum doubles for the last time, each addition is off by almost half a unit in the last place.
var terms = []float32{0.1, 1 + 0x1p-16 - 0x1p-23, 1 + 0x1p-15 - 0x1p-23, 1 + 0x1p-13 - 0x1p-23}

// length returns the given number of terms on a real GPU or on the device cpu, and fewer on the slow devices.
func length(t *testing.T, onGPU, onCPU int) int {
	switch {
	case testing.Short():
		return 30_011
	case check.OnGPU():
		return onGPU
	case check.Device(t).Name() == "cpu":
		return onCPU
	}
	return 100_003
}

// long is the length for work that a GPU shares among all its threads.
func long(t *testing.T) int { return length(t, 100_000_000, 10_000_019) }

// serial is the length for work that may fall to one thread.
func serial(t *testing.T) int { return length(t, 1_000_003, 1_000_003) }

// slowness divides the length of a test that takes several times the work of others, except on a real GPU.
func slowness() int {
	if check.OnGPU() {
		return 1
	}
	return 3
}

func checkSum(t *testing.T, got float32, n int, x float32) {
	t.Helper()
	want := float64(n) * float64(x)
	if !(math.Abs(float64(got)-want) <= tolerance*want) {
		t.Errorf("%d times %v is %v, want %v: off by %.2g", n, x, got, want, float64(got)/want-1)
	}
}

func checkTotals(t *testing.T, got totals, n int, x float32) {
	t.Helper()
	for _, sum := range []float32{got.Seeded, got.Unseeded, got.Accumulated, got.Fieldwise, got.Ordered, got.Real, got.Imag} {
		checkSum(t, sum, n, x)
	}
}

func checkErrors(t *testing.T, worst ...float64) {
	t.Helper()
	for i, off := range worst {
		if !(off <= tolerance) {
			t.Errorf("scan %d has a result that is off by %.2g", i, off)
		}
	}
}

// runEnds lie either side of where a run, and each of the first levels of a cascade, fills.
var runEnds = []int{1, 2, 255, 256, 257, 258, 511, 512, 513, 1024, 8191, 8192, 8193, 16384, 16385}

var nestVersions = []check.Sizes{
	{"thread_length": math.MaxInt32},
	{"thread_length": 0, "thread_rows": math.MaxInt32},
}

func TestFoldOfAWholeArray(t *testing.T) {
	check.Each(t, terms, func(t *testing.T, x float32) {
		got, err := Whole(t.Context(), long(t), x)
		check.OK(t, err)
		checkTotals(t, got, long(t), x)
	})
}

func TestFoldInOneThread(t *testing.T) {
	lengths := append([]int{serial(t)}, runEnds...)
	check.Each(t, append([]float32{1}, terms...), func(t *testing.T, x float32) {
		got, err := Ragged(t.Context(), lengths, x)
		check.OK(t, err)
		for i, n := range lengths {
			checkTotals(t, got[i], n, x)
			if sum := float32(n); x == 1 {
				check.Same(t, got[i], totals{sum, sum, sum, sum, sum, sum, sum})
			}
		}
	})
}

func TestAHundredMillionTermsInOneThread(t *testing.T) {
	n := length(t, 100_000_000, 100_000_000)
	check.Versions(t, nestVersions[:1], func(t *testing.T) {
		xs := []float32{1, 0.1}
		got, err := Nested(t.Context(), xs, n)
		check.OK(t, err)
		for i, x := range xs {
			checkSum(t, got[i], n, x)
		}
	})
}

func checkRows(t *testing.T, got []float32, err error, n int) {
	t.Helper()
	check.OK(t, err)
	for i, sum := range got {
		checkSum(t, sum, n, terms[i%len(terms)])
	}
}

func TestFoldInEachVersionOfANest(t *testing.T) {
	check.Versions(t, nestVersions, func(t *testing.T) {
		got, err := Nested(t.Context(), terms, serial(t))
		checkRows(t, got, err, serial(t))
	})
	check.Versions(t, []check.Sizes{{"tile_rows": 1}}, func(t *testing.T) {
		got, err := AllPairs(t.Context(), terms, serial(t))
		checkRows(t, got, err, serial(t))
	})
}

func TestFoldOfRows(t *testing.T) {
	got, err := Rows(t.Context(), terms, long(t))
	checkRows(t, got, err, long(t))

	// No tuning may cost accuracy.
	n := length(t, 1<<20, 1<<20)
	check.Versions(t, []check.Sizes{{"team_row": 1 << 20, "lane_items": 1 << 20}, {"one_block": 1 << 30}}, func(t *testing.T) {
		check.Each(t, []int{1024, 4096, n}, func(t *testing.T, n int) {
			got, err := Rows(t.Context(), terms, n)
			checkRows(t, got, err, n)
		})
	})
}

// A stream has counters for only 1024 rows that several blocks share.
func TestFoldOfManyLongRows(t *testing.T) {
	if !check.OnGPU() || testing.Short() {
		t.Skip("only a real GPU has the time")
	}
	got, err := Rows(t.Context(), check.Table(1030, func(i int) float32 { return terms[i%len(terms)] }), 1<<24)
	checkRows(t, got, err, 1<<24)
}

func TestFoldOfColumns(t *testing.T) {
	n := length(t, 100_000_000, 300_007)
	check.Each(t, terms, func(t *testing.T, x float32) {
		got, err := Columns(t.Context(), 8, n, x)
		check.OK(t, err)
		for _, sum := range got {
			checkSum(t, sum, n, x)
		}
	})
}

func TestFoldOfSegments(t *testing.T) {
	n := long(t)
	offsets := []int{0, 5, 1029, n - 3, n}
	check.Each(t, terms, func(t *testing.T, x float32) {
		got, err := Segments(t.Context(), offsets, n, x)
		check.OK(t, err)
		for i, sum := range got {
			checkSum(t, sum, offsets[i+1]-offsets[i], x)
		}
	})
}

func TestFoldInAPiece(t *testing.T) {
	n := length(t, 100_000_000, 1_000_003)
	check.Each(t, terms, func(t *testing.T, x float32) {
		inBlock, err := InBlock(t.Context(), n, x)
		check.OK(t, err)
		inWarp, err := InWarp(t.Context(), n, x)
		check.OK(t, err)
		for _, sum := range append(inBlock, inWarp...) {
			checkSum(t, sum, n, x)
		}
	})
}

func TestAUsersLoopKeepsItsOrder(t *testing.T) {
	const n = 30_011
	var want float32
	for range n {
		want += 0.1
	}
	got, err := OwnLoop(t.Context(), []int{n}, 0.1)
	check.OK(t, err)
	check.Same(t, got, []float32{want})
}

func TestScanOfAWholeArray(t *testing.T) {
	check.Each(t, terms, func(t *testing.T, x float32) {
		got, err := ScanWhole(t.Context(), long(t)/slowness(), x)
		check.OK(t, err)
		checkErrors(t, got.Inclusive, got.Seeded, got.FromRight, got.Ordered)
	})
}

func TestScanGivesTheSameBitsOnAnyNumberOfCores(t *testing.T) {
	if check.Device(t).Name() != "cpu" {
		t.Skip("only for the device cpu")
	}
	onCores := func(cores int) scanErrors {
		defer runtime.GOMAXPROCS(runtime.GOMAXPROCS(cores))
		got, err := ScanWhole(t.Context(), serial(t), 0.1)
		check.OK(t, err)
		return got
	}
	check.Same(t, onCores(5), onCores(1))
}

func TestScanInOneThread(t *testing.T) {
	lengths := append([]int{serial(t) / slowness()}, runEnds...)
	check.Each(t, terms, func(t *testing.T, x float32) {
		all, err := ScanRagged(t.Context(), lengths, x)
		check.OK(t, err)
		for _, got := range all {
			checkErrors(t, got.Inclusive, got.Seeded, got.FromRight, got.Ordered)
		}
	})
}

func TestScanInEachVersionOfANest(t *testing.T) {
	check.Versions(t, nestVersions, func(t *testing.T) {
		check.Each(t, []int{500, 4096, serial(t) / slowness()}, func(t *testing.T, n int) {
			got, err := ScanNested(t.Context(), terms, n)
			check.OK(t, err)
			checkErrors(t, got...)
		})
	})
}

func TestScanOfRowsAndSegments(t *testing.T) {
	n := long(t) / slowness()
	// Tiles of one element a thread make the chain of tiles long. No tuning may cost accuracy.
	check.Versions(t, []check.Sizes{{}, {"items": 1}, {"items": 1024}}, func(t *testing.T) {
		got, err := ScanRows(t.Context(), terms, n)
		check.OK(t, err)
		checkErrors(t, got...)
		worst, err := ScanSegments(t.Context(), []int{0, 5, n / 7, n}, n, 0.1)
		check.OK(t, err)
		checkErrors(t, worst)
	})
}

// With 128 elements in a tile, a run of 64 groups of tiles has 2^18.
func TestScanAcrossRunsOfGroups(t *testing.T) {
	if testing.Short() {
		t.Skip("it takes thousands of blocks")
	}
	const n = 2<<18 + 5000
	check.Versions(t, []check.Sizes{{"items": 1}}, func(t *testing.T) {
		cuts := [][]int{{0, 5, 9000, n}}
		if check.OnGPU() {
			// Segments start in the last group of a run, in its last tile, and in the first group of the next.
			cuts = append(cuts, []int{0, 1<<18 - 300, n}, []int{0, 1<<18 - 50, n}, []int{0, 1<<18 + 300, n}, []int{0, 1 << 18, 2<<18 - 5000, n})
		}
		for _, offsets := range cuts {
			worst, err := ScanSegments(t.Context(), offsets, n, 1)
			check.OK(t, err)
			check.Same(t, worst, 0)
		}
	})
}

func TestScanOfWideElements(t *testing.T) {
	if !check.OnGPU() || testing.Short() {
		t.Skip("only a real GPU has the time")
	}
	check.Each(t, terms, func(t *testing.T, x float32) {
		worst, err := ScanWide(t.Context(), long(t), x)
		check.OK(t, err)
		checkErrors(t, worst)
	})
}
