package narrow

import (
	"crypto/sha1"
	"embed"
	"encoding/binary"
	"fmt"
	"math"
	"slices"
	"testing"

	"github.com/gpugen/gpugen/rt/arr"
	"github.com/gpugen/gpugen/suites/check"
)

//go:embed bytes.go blocks.go
var sources embed.FS

func noise(n int) []byte { return check.Table(n, func(i int) byte { return byte(check.Noise(i)) }) }

func upTo(n int) []int { return check.Table(n, func(i int) int { return i }) }

// With these, and lengths that are multiples of 16 less each, views start at every alignment and end with their allocations.
var skews = []int{0, 1, 2, 3, 4, 8}

func TestIntegersAtEveryPlace(t *testing.T) {
	s := check.Stream(t)
	check.Each(t, skews, func(t *testing.T, skew int) {
		for _, n := range []int{8, 9, 11, 16 - skew, 320 - skew} {
			data := noise(n)
			view := check.View(t, s, data, skew)
			longs, err := LittlesOn(t.Context(), s, view, check.Upload(t, s, upTo(n-7)))
			check.OK(t, err)
			check.Equal(t, check.Download(t, longs), check.Table(n-7, func(at int) uint64 { return binary.LittleEndian.Uint64(data[at:]) }))
			words, err := BackwardsOn(t.Context(), s, view, check.Upload(t, s, upTo(n-3)))
			check.OK(t, err)
			check.Equal(t, check.Download(t, words), check.Table(n-3, func(at int) uint32 { return binary.LittleEndian.Uint32(data[at:]) }))
		}
	})
}

func TestTheFaultIsThatOfTheFirstByteOutOfRange(t *testing.T) {
	outOfRange := func(i, n int) string { return fmt.Sprintf("index out of range [%d] with length %d", i, n) }
	for _, c := range []struct{ n, at, culprit int }{
		{10, 3, 10}, {10, 9, 10}, {10, 12, 12}, {10, -1, -1}, {10, -9, -9}, {7, 0, 7}, {0, 0, 0}, {10, math.MaxInt - 2, math.MaxInt - 2}, {10, math.MinInt, math.MinInt},
	} {
		_, err := Littles(t.Context(), noise(c.n), []int{c.at})
		check.Fault(t, err, check.Line(t, sources, "little"), outOfRange(c.culprit, c.n))
	}
	for _, c := range []struct {
		at, culprit int
		line        string
	}{{7, 10, "last"}, {-4, -1, "last"}, {-3, -1, "third"}, {-2, -1, "second"}, {-1, -1, "first"}} {
		_, err := Backwards(t.Context(), noise(10), []int{c.at})
		check.Fault(t, err, check.Line(t, sources, c.line), outOfRange(c.culprit, 10))
	}
}

func TestFieldsOfAHeader(t *testing.T) {
	s := check.Stream(t)
	check.Each(t, skews, func(t *testing.T, skew int) {
		data := noise(100 * headerBytes)
		got, err := HeadersOn(t.Context(), s, check.View(t, s, data, skew))
		check.OK(t, err)
		check.Equal(t, check.Download(t, got), check.Table(100, func(i int) Header { return parseHeader(data[i*headerBytes:]) }))
	})
}

func TestAnEarlyExitKeepsLaterBytesUnread(t *testing.T) {
	for _, n := range []int{1, 5, 16, 64} {
		data := append(slices.Repeat([]byte{'a'}, n-1), 0)
		got, err := WordLengths(t.Context(), data, upTo(n))
		check.OK(t, err)
		check.Equal(t, got, check.Table(n, func(at int) int { return min(n-1-at, 8) }))
	}
	_, err := WordLengths(t.Context(), []byte("abcde"), []int{1})
	check.Fault(t, err, "index out of range [5] with length 5")
}

func TestPiecesOfWiderElements(t *testing.T) {
	const pieces = 70
	s := check.Stream(t)
	as, bs, cs := check.Table(8*pieces, check.Small[int16]), check.Table(8*pieces, check.Small[float32]), check.Table(8*pieces, check.Small[float64])
	check.Each(t, skews, func(t *testing.T, skew int) {
		got, err := WeighPiecesOn(t.Context(), s, check.View(t, s, as, skew), check.View(t, s, bs, skew), check.View(t, s, cs, skew))
		check.OK(t, err)
		check.Equal(t, check.Download(t, got), check.Table(pieces, func(i int) [3]float64 {
			sum := weigh(arr.FromSlice(cs[8*i:]))
			return [3]float64{sum, sum, sum}
		}))
	})
}

func TestDigests(t *testing.T) {
	var padded []byte
	var want [][5]uint32
	for n := range 56 {
		block, sum := make([]byte, 64), sha1.Sum(noise(n))
		copy(block, append(noise(n), 0x80))
		binary.BigEndian.PutUint64(block[56:], uint64(8*n))
		padded = append(padded, block...)
		want = append(want, [5]uint32(check.Table(5, func(j int) uint32 { return binary.BigEndian.Uint32(sum[4*j:]) })))
	}
	s := check.Stream(t)
	check.Each(t, skews, func(t *testing.T, skew int) {
		got, err := DigestsOn(t.Context(), s, check.View(t, s, padded, skew))
		check.OK(t, err)
		check.Equal(t, check.Download(t, got), want)
	})
}
