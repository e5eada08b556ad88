// Package idioms has kernels written as ordinary Go is: with slices, strings, iterators and the standard library.
package idioms

import (
	"bytes"
	"encoding/binary"
	"fmt"
	"math/bits"
	"slices"
	"unicode/utf8"

	"github.com/gpugen/gpugen/rt/arr"
)

type decoded struct {
	Little        uint32
	Big           uint64
	Rune          rune
	Size, Runes   int
	Greatest      byte
	Comma, Rank   int
	Found, Repeat bool
	Prefix        bool
	Quotient, Rem uint64
}

func decodeAt(text []byte, sorted []int32, i int) (d decoded) {
	window := text[i : i+8]
	d.Little, d.Big = binary.LittleEndian.Uint32(text[i:]), binary.BigEndian.Uint64(window)
	d.Rune, d.Size = utf8.DecodeRune(window[:i%5])
	for rest := window; len(rest) > 0; d.Runes++ {
		_, size := utf8.DecodeRune(rest)
		rest = rest[size:]
	}
	d.Greatest, d.Comma = slices.Max(window[i%8:]), slices.Index(window, ',')
	d.Rank, d.Found = slices.BinarySearch(sorted, int32(text[i]))
	d.Repeat, d.Prefix = slices.Equal(window[:i%3], window[2:2+i%3]), bytes.HasPrefix(text[i:], []byte("GE"))
	d.Quotient, d.Rem = bits.Div64(uint64(d.Little)<<(i%32), d.Big, d.Big|1<<63)
	return d
}

//gpugen:kernel
func decode(text []byte, sorted []int32) arr.Vec[decoded] {
	return arr.Generate(max(len(text)-7, 0), func(i int) decoded { return decodeAt(text, sorted, i) })
}

type shuffled struct {
	Small        [6]byte
	Large        [40]byte
	Head         [2]byte
	Copied, Room int
	Sum          int
	Before       bool
}

func reverse(s []byte) {
	for i, j := 0, len(s)-1; i < j; i, j = i+1, j-1 {
		s[i], s[j] = s[j], s[i]
	}
}

func shuffleAt(text []byte, i int) (s shuffled) {
	a, b := int(text[i])%7, i%41
	small, large := s.Small[:], s.Large[:b]
	s.Copied = copy(small, text[i:]) + copy(large, text[i:])
	copy(small[a:], small)
	copy(small, small[i%4:])
	copy(s.Large[a:], large[i%2*min(b, 9):])
	copy(s.Large[b/2:], "constant")
	before := string(small[:3])
	reverse(small[:a])
	s.Before = before < string(small[:a])
	binary.BigEndian.PutUint16(s.Large[b%39:], uint16(i))
	clear(s.Large[a*5 : a*6])
	either := text[i:]
	if a%2 == 0 {
		either = small[1:3:5]
	}
	s.Room = cap(either[1:1]) % 5
	s.Head = [2]byte(s.Large[a:])
	for k, step := range []int{3, a, 5: b} {
		s.Sum += k * step * int(either[0])
	}
	s.Sum += arr.Sum(arr.Map(arr.FromSlice(large), func(c byte) int { return int(c) }))
	return s
}

//gpugen:kernel
func shuffle(text []byte) arr.Vec[shuffled] {
	return arr.Generate(len(text), func(i int) shuffled { return shuffleAt(text, i) })
}

// A scanner holds a slice and changes itself, which must not count as changing the slice.
type scanner struct {
	rest []byte
	row  int
}

func (s *scanner) field() []byte {
	end := slices.Index(s.rest, ',')
	if end < 0 {
		end = len(s.rest)
	}
	field := s.rest[:end]
	s.rest = s.rest[min(end+1, len(s.rest)):]
	return field
}

func (s *scanner) number() (n int) {
	for column, c := range s.field() {
		if c-'0' > 9 {
			panic(fmt.Sprintf("%s %d, column %2d: %q (%#02x) is 100%% wrong", "row", s.row, column, c, c)) // fault: digit
		}
		n = 10*n + int(c-'0')
	}
	return n
}

type request struct{ Method, Size, Longest, Last int }

const digits = "0123456789abcdef"

func parseLine(line []byte, row int) (r request) {
	s := scanner{line, row}
	switch string(s.field()) {
	case "GET":
		r.Method = 1
	case "PUT", "POST":
		r.Method = 2
	case "":
		r.Method = int(digits[row%16])
	}
	r.Size = s.number()
	var longest []byte
	for len(s.rest) > 0 {
		if f := s.field(); len(f) > len(longest) {
			longest = f
		} else if len(f) == 0 {
			longest = nil
		}
	}
	if r.Longest = len(longest); r.Longest > 0 {
		r.Last = int(longest[r.Longest-1])
	}
	for at, c := range "aé€" {
		r.Last += at * int(c)
	}
	return r
}

//gpugen:kernel
func parse(text []byte, ends arr.Vec[int]) arr.Vec[request] {
	lines := arr.Map(arr.Windows(ends, 2), func(w arr.Vec[int]) []byte { return text[w.At(0):w.At(1)] }) // fault: lines
	return arr.MapIndexed(lines, func(row int, line []byte) request { return parseLine(line, row) })
}

type point struct {
	X, Y float32
	Tags [3]int8
}

func (p *point) tag(i int) int8 { return p.Tags[:][i%3] }

type polygon []point

//gpugen:kernel
func outline(corners polygon, skip int) (arr.Vec[point], float32, int8) {
	rest := corners[skip:] // fault: skip
	return arr.FromSlice(rest), arr.Sum(arr.Map(arr.FromSlice(rest), func(p point) float32 { return p.X })), corners[0].tag(skip)
}
