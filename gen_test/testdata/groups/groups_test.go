package groups

import (
	"cmp"
	"embed"
	"errors"
	"math"
	"os"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/gpugen/gpugen/rt"
	"github.com/gpugen/gpugen/rt/arr"
	"github.com/gpugen/gpugen/suites/check"
)

//go:embed groups.go
var sources embed.FS

// A spread is n elements of so many classes. If rare, one element in a hundred is a class of its own.
type spread struct {
	n, classes int
	rare       bool
}

func (s spread) class(i int) int {
	if s.rare && check.Noise(-i-1)%100 == 0 {
		return s.classes + i
	}
	return int(check.Noise(i) % uint64(s.classes))
}

const hashLength, pastAMillion = 5000, 1050003

// TestMain lowers the length from which popular classes are hashed. Plain Go keeps the default.
func TestMain(m *testing.M) {
	for _, size := range rt.Sizes() {
		if strings.HasSuffix(size.Name, ".hash_length") {
			if err := rt.SetSize(size.Name, hashLength); err != nil {
				panic(err)
			}
		}
	}
	m.Run()
}

func spreads() []spread {
	all := []spread{{0, 1, false}, {1, 1, false}, {33, 5, false}, {4097, 1, false}, {hashLength - 1, 300, true},
		{hashLength, 1, false}, {9001, 30, false}, {9001, 30, true}, {9001, 1 << 20, false}}
	if check.OnGPU() && !testing.Short() {
		const n = pastAMillion
		all = append(all, spread{n, 1, false}, spread{n, 3000, false}, spread{n, 3000, true}, spread{n, 1 << 20, false})
	}
	return all
}

func TestPastAMillion(t *testing.T) {
	if testing.Short() || strings.HasPrefix(os.Getenv("GPUGEN_DEVICE"), "emulator") {
		t.Skip("this would take too long")
	}
	testFloatKeys(t, spread{pastAMillion, 3000, true})
	testWords(t, spread{pastAMillion, 3000, true}, math.MaxUint64)
}

// floatKey gives classes 0 and 1 several spellings.
func floatKey(class, i int) float32 {
	sign := uint32(check.Noise(i+7)%2) << 31
	switch class {
	case 0:
		return math.Float32frombits(sign)
	case 1:
		return math.Float32frombits(sign | 0x7fc00000 | uint32(i)&0xffff)
	case 2:
		return float32(math.Inf(-1))
	}
	return float32(class/2) * float32(class%2*2-1)
}

func floatKeys(s spread) []float32 {
	return check.Table(s.n, func(i int) float32 { return floatKey(s.class(i), i) })
}

func places(s spread) []place {
	return check.Table(s.n, func(i int) place {
		class := s.class(i)
		return place{class%2 == 1, int64(check.Noise(class / 8)), [2]int8{int8(class>>1&1) - 1, int8(class>>2&1) * -128}}
	})
}

func comparePlaces(a, b place) int {
	return cmp.Or(strings.Compare(strconv.FormatBool(a.open), strconv.FormatBool(b.open)), cmp.Compare(a.zone, b.zone), slices.Compare(a.lane[:], b.lane[:]))
}

// order returns the positions of the keys, sorted stably.
func order[K any](keys []K, compare func(a, b K) int) []int {
	positions := check.Table(len(keys), func(i int) int { return i })
	slices.SortFunc(positions, func(i, j int) int { return cmp.Or(compare(keys[i], keys[j]), i-j) })
	return positions
}

func reduceByLoop[K, V any](keys []K, values []V, compare func(a, b K) int, op func(V, V) V) (distinct []K, totals []V) {
	for _, i := range order(keys, compare) {
		if last := len(distinct) - 1; last >= 0 && compare(distinct[last], keys[i]) == 0 {
			totals[last] = op(totals[last], values[i])
		} else {
			distinct, totals = append(distinct, keys[i]), append(totals, values[i])
		}
	}
	return distinct, totals
}

func bitsOf(xs []float32) []uint32 {
	return check.Table(len(xs), func(i int) uint32 { return math.Float32bits(xs[i]) })
}

func testFloatKeys(t *testing.T, s spread) {
	keys, values := floatKeys(s), check.Table(s.n, func(i int) float32 { return float32(check.Noise(i)%7) - 3 })
	gotKeys, gotTotals, err := SumByKey(t.Context(), keys, values)
	check.OK(t, err)
	wantKeys, wantTotals := reduceByLoop(keys, values, cmp.Compare, func(a, b float32) float32 { return a + b })
	check.Equal(t, bitsOf(gotKeys), bitsOf(wantKeys))
	check.Equal(t, gotTotals, wantTotals)
}

func TestFloatKeys(t *testing.T) {
	check.MustLaunch(t, "scatter", "private")
	check.Each(t, spreads(), testFloatKeys)
	_, _, err := SumByKey(t.Context(), make([]float32, 2), make([]float32, 3))
	check.Fault(t, err, check.Line(t, sources, "lengths"), "shapes differ")
}

func TestLongSumsAreAccurate(t *testing.T) {
	n := 40000
	if check.OnGPU() {
		n = 30 * check.Long()
	}
	_, totals, err := SumByKey(t.Context(), make([]float32, n), slices.Repeat([]float32{0.1}, n))
	check.OK(t, err)
	check.Near(t, totals, []float32{float32(float64(float32(0.1)) * float64(n))}, 1e-5)
}

func TestCompoundKeys(t *testing.T) {
	check.Each(t, spreads(), func(t *testing.T, s spread) {
		keys, bids := places(s), check.Table(s.n, func(i int) bid { return bid{check.Small[int32](i), int32(check.Noise(-i)), 1} })
		gotKeys, gotBids, err := BestBids(t.Context(), keys, bids)
		check.OK(t, err)
		wantKeys, wantBids := reduceByLoop(keys, bids, comparePlaces, bid.merge)
		check.Equal(t, gotKeys, wantKeys)
		check.Equal(t, gotBids, wantBids)
	})
}

func TestOperatorMeetsOnlyValuesOfOneKey(t *testing.T) {
	s := spread{9001, 10, true}
	keys := places(s)
	// Each rare key has one bid, and any two of those would fault.
	bids := check.Table(s.n, func(i int) bid { return bid{count: int32(min(s.class(i)/s.classes, 1)) << 30} })
	_, got, err := BestBids(t.Context(), keys, bids)
	check.OK(t, err)
	_, want := reduceByLoop(keys, bids, comparePlaces, bid.merge)
	check.Equal(t, got, want)

	_, _, err = BestBids(t.Context(), make([]place, 2), []bid{{count: 1 << 30}, {count: 1 << 30}})
	check.Fault(t, err, check.Line(t, sources, "bids"), "too many bids")
}

func TestUnique(t *testing.T) {
	check.Each(t, spreads(), func(t *testing.T, s spread) {
		keys := check.Table(s.n, func(i int) int32 { return int32(check.Noise(s.class(i))) })
		got, err := Distinct(t.Context(), keys)
		check.OK(t, err)
		slices.Sort(keys)
		check.Equal(t, got, slices.Compact(keys))
	})
}

func testWords(t *testing.T, s spread, mask uint64) {
	var text []byte
	var words, want []word
	found := map[string]int{}
	for i := range s.n {
		name := strconv.Itoa(s.class(i))
		w := word{int32(len(text)), int32(len(name)), 1}
		text, words = append(text, name...), append(words, w)
		if at, ok := found[name]; ok {
			want[at].count++
		} else {
			found[name], want = len(want), append(want, w)
		}
	}
	got, err := CountWords(t.Context(), text, words, mask)
	check.OK(t, err)
	check.Equal(t, got, want)
}

func TestReduceFunc(t *testing.T) {
	check.Each(t, spreads(), func(t *testing.T, s spread) { testWords(t, s, math.MaxUint64) })
	_, err := CountWords(t.Context(), []byte("ab"), []word{{0, 1, 1}, {1, 2, 1}}, 1)
	check.Fault(t, err, check.Line(t, sources, "text"), "[2] with length 2")
}

func TestHashesThatCollide(t *testing.T) {
	testWords(t, spread{500, 20, false}, 0)
	testWords(t, spread{9001, 7, false}, 0)
	testWords(t, spread{9001, 30, true}, 0xff)
}

func TestRuns(t *testing.T) {
	check.Each(t, append(check.FewLengths(), 30463, 30464, 30465, check.Long()/10), func(t *testing.T, n int) {
		for _, s := range []spread{{n, 1, false}, {n, 3, false}, {n, 2, true}} {
			keys, want := floatKeys(s), []int{0}
			for i := 1; i <= n; i++ {
				if i == n || cmp.Compare(keys[i-1], keys[i]) != 0 {
					want = append(want, i)
				}
			}
			got, err := RunsOf(t.Context(), keys)
			check.OK(t, err)
			check.Equal(t, got, want)
		}
	})
}

func TestKeysAtTheOffsetsOfRuns(t *testing.T) {
	check.Each(t, check.FewLengths(), func(t *testing.T, n int) {
		keys := check.Table(n, func(i int) int16 { return int16(check.Noise(i/3) % 5) })
		want := slices.Compact(slices.Clone(keys))
		got, err := Heads(t.Context(), keys, len(want))
		check.OK(t, err)
		check.Equal(t, got, want)

		// The last offset is the length.
		_, err = Heads(t.Context(), keys, len(want)+1)
		check.Fault(t, err, check.Line(t, sources, "head"), "["+strconv.Itoa(n)+"]")
	})
}

func TestFilterOfIndices(t *testing.T) {
	check.MustLaunch(t, "indices")
	check.Versions(t, []check.Sizes{{}, {"items": 1}, {"items": 1024}}, func(t *testing.T) {
		for _, n := range append(check.FewLengths(), check.Long()/5) {
			var want []int32
			text := check.Table(n, func(i int) byte { return "\na"[min(check.Noise(i)%uint64(1+n%7), 1)] })
			for i, c := range text {
				if c == '\n' {
					want = append(want, int32(i)+1)
				}
			}
			got, err := Newlines(t.Context(), text)
			check.OK(t, err)
			check.Equal(t, got, want)
		}
	})
}

func TestSearch(t *testing.T) {
	xs := floatKeys(spread{500, 120, false})
	check.Each(t, append(check.FewLengths(), 2, 3, 64, check.Long()), func(t *testing.T, n int) {
		sorted := floatKeys(spread{n, 100, false})
		slices.Sort(sorted)
		got, err := SearchAll(t.Context(), sorted, xs)
		check.OK(t, err)
		check.Equal(t, got, check.Table(len(xs), func(i int) int {
			at, _ := slices.BinarySearch(sorted, xs[i])
			return at
		}))
	})
}

func joinByLoop[K any](left, right []K, compare func(a, b K) int) (pairs []arr.Pair[int, int]) {
	sorted := order(right, compare)
	for i, key := range left {
		at, _ := slices.BinarySearchFunc(sorted, key, func(j int, key K) int { return compare(right[j], key) })
		for ; at < len(sorted) && compare(right[sorted[at]], key) == 0; at++ {
			pairs = append(pairs, arr.Pair[int, int]{First: i, Second: sorted[at]})
		}
	}
	return pairs
}

func TestJoin(t *testing.T) {
	sides := [][2]spread{
		{{0, 1, false}, {0, 1, false}}, {{0, 1, false}, {5, 3, false}}, {{5, 3, false}, {0, 1, false}}, {{1, 1, false}, {1, 1, false}},
		{{33, 1, false}, {257, 1, false}}, {{257, 40, false}, {100, 9, true}}, {{3, 2, false}, {4097, 3, false}}, {{9001, 9000, false}, {4097, 5000, false}},
	}
	if check.OnGPU() {
		sides = append(sides, [2]spread{{pastAMillion, 1 << 21, false}, {pastAMillion, 1 << 20, false}})
	}
	check.Each(t, sides, func(t *testing.T, s [2]spread) {
		left, right := floatKeys(s[0]), floatKeys(s[1])
		slices.Reverse(left)
		got, err := JoinFloats(t.Context(), left, right)
		check.OK(t, err)
		check.Equal(t, got, joinByLoop(left, right, cmp.Compare))

		got, err = JoinPlaces(t.Context(), places(s[0]), places(s[1]))
		check.OK(t, err)
		check.Equal(t, got, joinByLoop(places(s[0]), places(s[1]), comparePlaces))
	})
}

func TestJoinTooLargeForMemory(t *testing.T) {
	const n, pairBytes = 200000, 16
	_, err := JoinFloats(t.Context(), make([]float32, n), make([]float32, n))
	if !errors.Is(err, rt.ErrOutOfMemory) || !strings.Contains(err.Error(), strconv.Itoa(n*n)) && !strings.Contains(err.Error(), strconv.Itoa(n*n*pairBytes)) {
		t.Fatalf("got %v, want rt.ErrOutOfMemory with the size", err)
	}
}
