// Package narrow reads bytes several at a time, and elements that have array fields.
package narrow

import (
	"encoding/binary"
	"math/bits"

	"github.com/gpugen/gpugen/rt/arr"
)

func little(data arr.Vec[byte], at int) (x uint64) {
	for j := range 8 {
		x |= uint64(data.At(at+j)) << (8 * j) // fault: little
	}
	return x
}

// backward reads its last byte first, and each on a line of its own.
func backward(data arr.Vec[byte], at int) uint32 {
	x := uint32(data.At(at + 3))      // fault: last
	x = x<<8 | uint32(data.At(at+2))  // fault: third
	x = x<<8 | uint32(data.At(at+1))  // fault: second
	return x<<8 | uint32(data.At(at)) // fault: first
}

//gpugen:kernel
func littles(data arr.Vec[byte], places arr.Vec[int]) arr.Vec[uint64] {
	return arr.Map(places, func(at int) uint64 { return little(data, at) })
}

//gpugen:kernel
func backwards(data arr.Vec[byte], places arr.Vec[int]) arr.Vec[uint32] {
	return arr.Map(places, func(at int) uint32 { return backward(data, at) })
}

// Header has fields at odd places, in both byte orders, with a gap.
type Header struct {
	Tag    int8
	Port   uint16
	Length uint32
	Stamp  uint64
	Signed int32
}

const headerBytes = 24

func parseHeader(b []byte) Header {
	return Header{
		Tag: int8(b[0]), Port: binary.BigEndian.Uint16(b[3:]), Length: binary.LittleEndian.Uint32(b[5:]), Stamp: binary.BigEndian.Uint64(b[10:]),
		// The sign of the first byte spreads over the others, so this is no stored integer.
		Signed: int32(int8(b[19])) | int32(b[20])<<8 | int32(b[21])<<16 | int32(b[22])<<24,
	}
}

//gpugen:kernel
func headers(data []byte) arr.Vec[Header] {
	return arr.Generate(len(data)/headerBytes, func(i int) Header { return parseHeader(data[i*headerBytes:]) })
}

// wordLength stops at a zero byte. Its later reads may lie past the end, and must not happen.
func wordLength(data arr.Vec[byte], at int) int {
	for j := range 8 {
		if data.At(at+j) == 0 {
			return j
		}
	}
	return 8
}

//gpugen:kernel
func wordLengths(data arr.Vec[byte], places arr.Vec[int]) arr.Vec[int] {
	return arr.Map(places, func(at int) int { return wordLength(data, at) })
}

func weigh[T int16 | float32 | float64](piece arr.Vec[T]) (sum float64) {
	for j := range 8 {
		sum += float64(piece.At(j)) * float64(j+1)
	}
	return sum
}

//gpugen:kernel
func weighPieces(as arr.Vec[int16], bs arr.Vec[float32], cs arr.Vec[float64]) arr.Vec[[3]float64] {
	return arr.ZipWith3(arr.SplitUp(as, 8), arr.SplitUp(bs, 8), arr.SplitUp(cs, 8), func(a arr.Vec[int16], b arr.Vec[float32], c arr.Vec[float64]) [3]float64 {
		return [3]float64{weigh(a), weigh(b), weigh(c)}
	})
}

// sha1Rounds is SHA-1's compression.
func sha1Rounds(h [5]uint32, w [16]uint32) [5]uint32 {
	a, b, c, d, e := h[0], h[1], h[2], h[3], h[4]
	for i := range 80 {
		if i >= 16 {
			w[i&15] = bits.RotateLeft32(w[(i-3)&15]^w[(i-8)&15]^w[(i-14)&15]^w[i&15], 1)
		}
		f := b ^ c ^ d
		switch i / 20 {
		case 0:
			f = b&c | ^b&d
		case 2:
			f = b&c | b&d | c&d
		}
		next := bits.RotateLeft32(a, 5) + f + e + w[i&15] + [4]uint32{0x5a827999, 0x6ed9eba1, 0x8f1bbcdc, 0xca62c1d6}[i/20]
		a, b, c, d, e = next, a, bits.RotateLeft32(b, 30), c, d
	}
	return [5]uint32{h[0] + a, h[1] + b, h[2] + c, h[3] + d, h[4] + e}
}

// digests takes messages that are padded already, to one block each.
//
//gpugen:kernel
func digests(data []byte) arr.Vec[[5]uint32] {
	return arr.Generate(len(data)/64, func(i int) [5]uint32 {
		var w [16]uint32
		for j := range w {
			w[j] = binary.BigEndian.Uint32(data[64*i+4*j:])
		}
		return sha1Rounds([5]uint32{0x67452301, 0xefcdab89, 0x98badcfe, 0x10325476, 0xc3d2e1f0}, w)
	})
}
