package idioms

import (
	"embed"
	"slices"
	"strings"
	"testing"

	"github.com/gpugen/gpugen/rt/arr"
	"github.com/gpugen/gpugen/suites/check"
)

//go:embed slices.go iterators.go
var sources embed.FS

// prose has runes of each length, and bytes that are none.
func prose(n int) []byte {
	words := []string{"GET", ",", "é", "€", "😀", "\xff", "\xe2\x82", "abab", "\xed\xa0\x80", "z"}
	return slices.Clip([]byte(strings.Join(check.Table(n, func(i int) string { return words[check.Noise(i)%10] }), "")))
}

func TestStandardLibrary(t *testing.T) {
	text, sorted := prose(400), []int32{44, 44, 97, 130, 226, 300}
	got, err := Decode(t.Context(), text, sorted)
	check.OK(t, err)
	check.Equal(t, got, decode(text, sorted).Dense().Data)
}

func TestSlicesOfLocalArrays(t *testing.T) {
	text := prose(600)
	got, err := Shuffle(t.Context(), text)
	check.OK(t, err)
	check.Equal(t, got, shuffle(text).Dense().Data)
}

func joined(lines ...string) (text []byte, ends []int) {
	ends = []int{0}
	for _, line := range lines {
		text = append(text, line...)
		ends = append(ends, len(text))
	}
	return text, ends
}

func TestParser(t *testing.T) {
	text, ends := joined("GET,12,a,bcd,ef", "POST,7", ",345,long,,x", "", "GETS,,", "PUT,0,q,rs")
	got, err := Parse(t.Context(), text, ends)
	check.OK(t, err)
	check.Equal(t, got, parse(text, arr.FromSlice(ends)).Dense().Data)

	// Spare capacity is out of reach on every device.
	_, err = Parse(t.Context(), text[:10], []int{0, 11})
	check.Fault(t, err, "parse", check.Line(t, sources, "lines"), "slice bounds out of range [:11] with capacity 10")

	text, ends = joined("GET,1", "GET,2", "PUT,3\n4")
	_, err = Parse(t.Context(), text, ends)
	check.Fault(t, err, "parse", check.Line(t, sources, "digit"), `row 2, column  1: '\n' (0x0a) is 100% wrong`)
}

func TestSliceOfStructs(t *testing.T) {
	corners := []point{{1, 2, [3]int8{7, 8, 9}}, {X: 10}, {X: 100}}
	for skip, want := range []float32{111, 110, 100, 0} {
		rest, sum, tag, err := Outline(t.Context(), corners, skip)
		check.OK(t, err)
		check.Equal(t, rest, corners[skip:])
		check.Same(t, sum, want)
		check.Same(t, tag, int8(7+skip%3))
	}
	_, _, _, err := Outline(t.Context(), corners, 4)
	check.Fault(t, err, "outline", check.Line(t, sources, "skip"), "slice bounds out of range [4:3]")
}

func TestIterators(t *testing.T) {
	ns := check.Table(1000, func(i int) int { return i })
	got, err := Iterations(t.Context(), ns)
	check.OK(t, err)
	check.Equal(t, got, check.Table(len(ns), iterate))

	sum, err := Deaf(t.Context(), 3)
	check.OK(t, err)
	check.Same(t, sum, 3)
	_, err = Deaf(t.Context(), 1)
	check.Fault(t, err, "deaf", check.Line(t, sources, "deaf"), "continued iteration")
}

func TestTables(t *testing.T) {
	is := check.Table(5000, func(i int) int { return i })
	got, err := Entries(t.Context(), is)
	check.OK(t, err)
	check.Equal(t, got, check.Table(len(is), entryAt))
}
