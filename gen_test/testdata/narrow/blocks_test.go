package narrow

import (
	"testing"

	"github.com/gpugen/gpugen/rt"
	"github.com/gpugen/gpugen/rt/arr"
	"github.com/gpugen/gpugen/rt/half"
	"github.com/gpugen/gpugen/suites/check"
)

func blockAt(i int) Block {
	nibbles := check.Table(16, func(j int) uint8 { return uint8(check.Noise(16*i + j)) })
	return Block{half.ToF16(float32(i%3 - 1)), [16]uint8(nibbles)}
}

// The sums are exact, in any order.
func TestQuantisedMatrixTimesVector(t *testing.T) {
	s := check.Stream(t)
	check.Each(t, []arr.Ix2{{3, 0}, {2, 3}, {1, 4}, {37, 5}, {9, 8}, {5, 130}, {3, 256}, {2, 1101}}, func(t *testing.T, shape arr.Ix2) {
		w, x := check.Array(shape, blockAt), check.Table(32*shape[1], func(i int) float32 { return float32(i%7 - 3) })
		want := check.Table(shape[0], func(row int) (sum float32) {
			for j := range shape[1] {
				sum += w.Data[row*shape[1]+j].dot(arr.FromSlice(x[32*j:]))
			}
			return sum
		})
		for _, skew := range []int{0, 1, 2} {
			matrix, err := rt.Reshape(check.View(t, s, w.Data, skew), shape)
			check.OK(t, err)
			got, err := MatvecOn(t.Context(), s, matrix, check.View(t, s, x, skew))
			check.OK(t, err)
			check.Equal(t, check.Download(t, got), want)
		}
	})
}

func TestAFoldOverSingleWeights(t *testing.T) {
	const rows, blocks = 5, 37
	w := check.Array(arr.Ix2{rows, blocks}, blockAt)
	check.Each(t, []int{0, 32, 45, 36 * 32, blocks * 32}, func(t *testing.T, n int) {
		x := check.Table(n, check.Small[float32])
		got, err := MatvecByWeight(t.Context(), w, x)
		check.OK(t, err)
		check.Equal(t, got, check.Table(rows, func(row int) (sum float32) {
			for j := range x {
				sum += w.Data[row*blocks+j/32].at(j%32) * x[j]
			}
			return sum
		}))
	})
	_, err := MatvecByWeight(t.Context(), w, make([]float32, (blocks+1)*32))
	check.Fault(t, err, "index out of range [37] with length 37")
}

func TestDequantisingAMatrix(t *testing.T) {
	check.Each(t, []arr.Ix2{{0, 3}, {1, 1}, {3, 43}, {16, 16}}, func(t *testing.T, shape arr.Ix2) {
		w := check.Array(shape, blockAt)
		got, err := Dequantise(t.Context(), w)
		check.OK(t, err)
		check.Dense(t, got, arr.Ix2{shape[0], 32 * shape[1]}, check.Table(32*len(w.Data), func(i int) float32 { return w.Data[i/32].at(i % 32) }))
	})
}

func TestWithNoRowsTheVectorIsNotRead(t *testing.T) {
	got, err := Matvec(t.Context(), arr.Dense[arr.Ix2, Block]{Shape: arr.Ix2{0, 500}}, make([]float32, 5))
	check.OK(t, err)
	check.Equal(t, got, nil)
}

func TestWideElementsKeepTheirOrderInAFold(t *testing.T) {
	s := check.Stream(t)
	check.Each(t, []int{0, 1, 3, 4, 5, 127, 1024, 4099, 40009}, func(t *testing.T, n int) {
		keys := check.Table(n, func(i int) [9]int8 {
			return [9]int8(check.Table(9, func(j int) int8 { return int8(check.Noise(9*i + j)) }))
		})
		want := Polynomial{0, 1}
		for _, key := range keys {
			want = want.then(hashOf(key))
		}
		for _, skew := range []int{0, 3} {
			got, err := HashKeysOn(t.Context(), s, check.View(t, s, keys, skew))
			check.OK(t, err)
			check.Same(t, check.Get(t, got), want)
		}
	})
}

func recordAt(i int) (r Record) {
	for j := range r.Bytes {
		r.Bytes[j] = uint8(check.Noise(50*i + j))
	}
	for j := range r.Steps {
		r.Steps[j].Bias, r.Steps[j].Factor = check.Small[int8](10*i+j), float32(j+i%5)
	}
	return r
}

func TestUnpackingRecords(t *testing.T) {
	s, records := check.Stream(t), check.Table(70, recordAt)
	check.Each(t, []int{0, 1, 149, 150, 151, 32 * perRecord, 70*perRecord - 1}, func(t *testing.T, n int) {
		got, err := UnpackOn(t.Context(), s, check.View(t, s, records, n%3), n)
		check.OK(t, err)
		check.Equal(t, check.Download(t, got), check.Table(n, func(i int) float32 { return records[i/perRecord].at(i % perRecord) }))
	})
	_, err := Unpack(t.Context(), records, 70*perRecord+1)
	check.Fault(t, err, "index out of range [70] with length 70")
}

func TestOneEntryOfEachRecord(t *testing.T) {
	records, places := check.Table(333, recordAt), check.Table(333, func(i int) int { return int(check.Noise(i) % perRecord) })
	got, err := LookUp(t.Context(), records, places)
	check.OK(t, err)
	check.Equal(t, got, check.Table(len(records), func(i int) float32 { return records[i].at(places[i]) }))

	places[200] = perRecord
	_, err = LookUp(t.Context(), records, places)
	check.Fault(t, err, check.Line(t, sources, "step"), "index out of range [10] with length 10")
}

func TestAnEntryIsReadBeforeItsElementIsOverwritten(t *testing.T) {
	s, records := check.Stream(t), check.Table(333, recordAt)
	both := check.Upload(t, s, records)
	check.OK(t, ShuffleInto(t.Context(), s, both, both))
	check.Equal(t, check.Download(t, both), check.Table(len(records), func(i int) Record { return records[i].shuffled() }))
}
