package main

import (
	"fmt"

	"github.com/gpugen/gpugen/rt/arr"
)

//go:generate go tool gpugen

// A name is a part of the text. Its last bytes travel with it, so that most names compare without reading the text.
type name struct {
	start, length int32
	tail          [2]uint64
}

const tailBytes = 16

// readings sums up temperatures, in tenths of a degree.
type readings struct {
	least, greatest int32
	sum, count      int64
}

func (a readings) merge(b readings) readings {
	return readings{min(a.least, b.least), max(a.greatest, b.greatest), a.sum + b.sum, a.count + b.count}
}

type station struct {
	name name
	readings
}

// summarise returns the stations of text, which is whole lines from number firstLine on, and the number of lines.
// Blank lines make a station with no readings.
//
//gpugen:kernel
func summarise(text []byte, firstLine int) (stations arr.Vec[station], lines int) {
	ends := arr.Filter(arr.Iota(len(text)), func(i int) bool { return text[i] == '\n' })
	parsed := arr.MapIndexed(ends, func(line, end int) station {
		start := 0
		if line > 0 {
			start = ends.At(line-1) + 1
		}
		s, ok := parse(text, start, end)
		if !ok {
			panic(fmt.Sprintf("line %d is not a name, a semicolon and a temperature from -99.9 to 99.9 with one decimal", firstLine+line))
		}
		return s
	})
	hash := func(s station) uint64 {
		h := s.name.tail[0]*0x9e3779b97f4a7c15 + s.name.tail[1]
		for i := range s.name.length - tailBytes {
			h = 31*h + uint64(text[s.name.start+i])
		}
		return h
	}
	equal := func(a, b station) bool {
		same := a.name.length == b.name.length && a.name.tail == b.name.tail
		for i := int32(0); same && i < a.name.length-tailBytes; i++ {
			same = text[a.name.start+i] == text[b.name.start+i]
		}
		return same
	}
	return arr.ReduceFunc(parsed, hash, equal, func(a, b station) station {
		a.name.start, a.readings = min(a.name.start, b.name.start), a.merge(b.readings)
		return a
	}), ends.Len()
}

// parse reads the line from start up to end.
func parse(text []byte, start, end int) (s station, ok bool) {
	for end > start && text[end-1] <= ' ' {
		end--
	}
	at := start
	for ; at < end && text[at] != ';'; at++ {
		s.name.tail = [2]uint64{s.name.tail[0]<<8 | s.name.tail[1]>>56, s.name.tail[1]<<8 | uint64(text[at])}
	}
	s.name.start, s.name.length = int32(start), int32(at-start)
	if at == start || end-at < len(";0.0") {
		return s, start == end
	}
	for at++; text[at] == ' '; {
		at++
	}
	sign := int32(1)
	if text[at] == '-' {
		sign, at = -1, at+1
	}
	tens, ones, tenths := byte(0), text[end-3]-'0', text[end-1]-'0'
	if end-at == len("00.0") {
		tens, at = text[at]-'0', at+1
	}
	t := sign * (100*int32(tens) + 10*int32(ones) + int32(tenths))
	s.readings = readings{t, t, int64(t), 1}
	return s, end-at == len("0.0") && text[end-2] == '.' && max(tens, ones, tenths) <= 9
}
